//! What the accelerator keeps for each curve.

use alloc::rc::Rc;

use scotopic_check::CheckedPack;
use scotopic_protocol::Header;

use crate::dlog::{Powers, Solver};
use crate::{Error, TableBuild};

pub struct Curve {
    pub pack: CheckedPack,
    pub projector: Option<CheckedPack>,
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
        Curve { pack, projector: None, powers: None, solver: None, chosen: false, covering: None }
    }

    pub fn projector(&self) -> Result<&CheckedPack, Error> {
        self.projector.as_ref().ok_or_else(|| Error::UnknownCurve(self.pack.curve.clone()))
    }

    pub fn no_table(&self) -> Error {
        Error::NoTable(self.pack.curve.clone())
    }
}

pub fn find<'a>(curves: &'a mut [Curve], name: &str) -> Result<&'a mut Curve, Error> {
    curves.iter_mut().find(|curve| curve.pack.curve == name).ok_or_else(|| Error::UnknownCurve(name.into()))
}

pub fn of_file<'a>(curves: &'a mut [Curve], header: Header) -> Result<&'a mut Curve, Error> {
    let bits = 8 * header.element_bytes;
    let fits = curves.iter().any(|curve| curve.pack.width.bits() == bits);
    match find(curves, header.curve) {
        Ok(curve) if fits => Ok(curve),
        Ok(_) => Err(Error::ElementSize),
        Err(unknown) if fits => Err(unknown),
        Err(_) => Err(Error::OtherWidth { curve: header.curve.into(), bits }),
    }
}
