//! What the accelerator keeps for each curve between requests: its microcode, and its table.

use alloc::rc::{Rc, Weak};
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};

use scotopic_check::{CheckedPack, Pack, Purpose};
use scotopic_compute::{Accelerator, Cores};
use scotopic_http::{Budget, Share};
use scotopic_protocol::Header;

use crate::dlog::{Powers, Solver, TableBuild};
use crate::{Error, table};

pub struct Curves {
    pub all: Vec<Curve>,
    table_memory: Budget,
}

pub struct Curve {
    pub pack: CheckedPack,
    projector: Option<CheckedPack>,
    /// Computed for the first table.
    pub powers: OnceCell<Rc<Powers>>,
    /// A decryption keeps the one that it started with.
    pub solver: RefCell<Option<Rc<Solver>>>,
    /// Whether a user chose the table.
    pub is_chosen: Cell<bool>,
    /// An automatic table, which every request that waits for it helps to build. It goes with the last of them.
    pub covering: RefCell<Weak<RefCell<Option<TableBuild>>>>,
    /// The bits of the table that each stored key or set calls for.
    pub wanted: RefCell<Vec<Weak<u32>>>,
}

/// Checks each pack file that the fabric is wide enough for; a curve's pack for decryption comes first. It runs nothing.
pub fn start(accelerator: &Accelerator, packs: &[&[u8]]) -> Result<(), Error> {
    let (mut all, width) = (Vec::<Curve>::new(), accelerator.geometry().width);
    for bytes in packs {
        match Pack::from_bytes(bytes)? {
            pack if pack.width > width => {}
            pack if pack.purpose == Purpose::Decryption => all.push(Curve {
                pack: CheckedPack::widened(pack, width)?,
                projector: None,
                powers: OnceCell::new(),
                solver: None.into(),
                is_chosen: false.into(),
                covering: RefCell::default(),
                wanted: RefCell::default(),
            }),
            pack => {
                let curve = all.iter_mut().find(|curve| curve.pack.curve == pack.curve);
                let curve = curve.ok_or_else(|| Error::UnknownCurve(pack.curve.clone()))?;
                curve.projector = Some(CheckedPack::widened(pack, width)?);
            }
        }
    }
    accelerator.keep(Curves { all, table_memory: Budget::new(accelerator.geometry().chip.limits.tables) });
    Ok(())
}

impl Curves {
    pub fn of(cores: &Cores) -> Result<Rc<Curves>, Error> {
        Ok(cores.accelerator().state()?)
    }

    pub fn named(&self, name: &str) -> Result<&Curve, Error> {
        self.all.iter().find(|curve| curve.pack.curve == name).ok_or_else(|| Error::UnknownCurve(name.into()))
    }

    pub fn of_file(&self, header: Header) -> Result<&Curve, Error> {
        let bits = 8 * header.element_bytes;
        match self.named(header.curve) {
            Ok(curve) if curve.pack.element_bytes() == header.element_bytes => Ok(curve),
            Ok(_) => Err(Error::ElementSize),
            Err(unknown) if self.all.iter().any(|curve| curve.pack.width.bits() >= bits) => Err(unknown),
            Err(_) => Err(Error::OtherWidth { curve: header.curve.into(), bits }),
        }
    }

    pub fn reserve_table(&self, bytes: usize) -> Result<Share, Error> {
        if bytes > self.table_memory.limit() {
            return Err(table::Error::TooLarge { bits: table::bits_within(self.table_memory.limit()) }.into());
        }
        Ok(self.table_memory.take(bytes).ok_or(table::Error::OutOfMemory { bytes })?)
    }
}

impl Curve {
    pub fn projector(&self) -> Result<&CheckedPack, Error> {
        self.projector.as_ref().ok_or_else(|| Error::UnknownCurve(self.pack.curve.clone()))
    }
}
