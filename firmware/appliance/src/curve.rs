//! What the accelerator keeps for each curve.

use alloc::rc::Rc;

use scotopic_check::CheckedPack;
use scotopic_isa::Word;
use scotopic_protocol::Header;

use crate::dlog::{Powers, Solver};
use crate::{Error, TableBuild};

pub struct Curve {
    pub pack: CheckedPack,
    /// Computed for the first table.
    pub powers: Option<Powers>,
    /// A decryption keeps the one that it started with.
    pub solver: Option<Rc<Solver>>,
    /// Whether a user chose the table.
    pub chosen: bool,
    /// An automatic table, which every request that waits for it helps to build.
    pub covering: Option<TableBuild>,
}

impl Curve {
    pub fn new(pack: CheckedPack) -> Curve {
        Curve { pack, powers: None, solver: None, chosen: false, covering: None }
    }

    pub fn no_table(&self) -> Error {
        Error::NoTable(self.pack.curve.clone())
    }
}

pub fn find<'a>(curves: &'a mut [Curve], name: &str) -> Result<&'a mut Curve, Error> {
    curves.iter_mut().find(|curve| curve.pack.curve == name).ok_or_else(|| Error::UnknownCurve(name.into()))
}

pub fn of_file<'a>(curves: &'a mut [Curve], header: Header) -> Result<&'a mut Curve, Error> {
    let curve = find(curves, header.curve)?;
    if header.element_bytes == size_of::<Word>() { Ok(curve) } else { Err(Error::ElementSize) }
}
