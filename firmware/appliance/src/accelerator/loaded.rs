//! Packs that arrive at run time.
//!
//! Only the two operations here take one, and both see public points alone. The cores cannot reach DDR,
//! and the firmware writes every command of their jobs.

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Pack, Purpose};
use scotopic_protocol::PairsView;
use scotopic_protocol::file::check_curve_name;

use crate::fabric::Fabric;
use crate::{Accelerator, Error, pairing};

/// It has passed the static checks and its self-test.
pub struct LoadedPack(CheckedPack);

impl LoadedPack {
    pub fn pack(&self) -> &CheckedPack {
        &self.0
    }

    fn admit(&self, pairs: &PairsView) -> Result<&CheckedPack, Error> {
        let header = pairs.header();
        if header.curve != self.0.curve {
            return Err(Error::WrongPack { expected: self.0.curve.clone(), found: header.curve.into() });
        }
        (header.element_bytes == self.0.width.bytes()).then_some(&self.0).ok_or(Error::ElementSize)
    }
}

impl<F: Fabric> Accelerator<F> {
    pub fn load_pack(&mut self, file: &[u8]) -> Result<LoadedPack, Error> {
        let pack = Pack::from_bytes(file)?;
        check_curve_name(&pack.curve)?;
        if pack.purpose != Purpose::Pairing {
            return Err(Error::PackPurpose(pack.purpose));
        } else if pack.width != self.fabric().geometry().width {
            return Err(Error::OtherWidth { curve: pack.curve, bits: pack.width.bits() });
        }
        let pack = CheckedPack::new(pack)?;
        match self.device.with(&pack, pairing::self_test) {
            Err(Error::SelfTest(_)) => Err(Error::PackTest),
            outcome => outcome.map(|()| LoadedPack(pack)),
        }
    }

    /// As [`Accelerator::pairings`].
    pub fn pairings_with(&mut self, pack: &LoadedPack, pairs: &PairsView) -> Result<Vec<u8>, Error> {
        self.device.with(pack.admit(pairs)?, |job| pairing::each(job, pairs))
    }

    /// As [`Accelerator::check_product`].
    pub fn check_product_with(&mut self, pack: &LoadedPack, pairs: &PairsView) -> Result<bool, Error> {
        self.device.with(pack.admit(pairs)?, |job| pairing::is_one(job, pairs))
    }
}
