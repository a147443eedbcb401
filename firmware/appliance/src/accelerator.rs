//! The operations of the appliance, on one fabric.
//!
//! Those that can be long run in slices, and keep nothing on the fabric between them. They are in
//! [`decryption`](crate::decryption) and [`tables`](crate::tables).

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Pack};
use scotopic_protocol::{Counts, KeyView, PairsView};

use crate::budget::Budget;
use crate::curve::{Curve, of_file};
use crate::fabric::Fabric;
use crate::job::{Device, Meter};
use crate::tables::MAX_TABLE_BYTES;
use crate::{Error, FunctionKey, pairings, self_test};

pub struct Accelerator<F> {
    pub(crate) device: Device<F>,
    pub(crate) curves: Vec<Curve>,
    pub(crate) table_memory: Budget,
}

impl<F: Fabric> Accelerator<F> {
    /// Checks each pack file. It runs nothing on the fabric.
    pub fn new(fabric: F, packs: &[&[u8]]) -> Result<Self, Error> {
        let curve = |bytes: &&[u8]| Ok(Curve::new(CheckedPack::new(Pack::from_bytes(bytes)?)?));
        let curves = packs.iter().map(curve).collect::<Result<_, Error>>()?;
        let device = Device { fabric, meter: Meter::default() };
        Ok(Accelerator { device, curves, table_memory: Budget::new(MAX_TABLE_BYTES) })
    }

    pub fn fabric(&self) -> &F {
        &self.device.fabric
    }

    pub fn fabric_mut(&mut self) -> &mut F {
        &mut self.device.fabric
    }

    pub fn curves(&self) -> impl Iterator<Item = &str> {
        self.curves.iter().map(|curve| curve.pack.curve.as_str())
    }

    /// Running totals.
    #[inline]
    pub fn counts(&self) -> Counts {
        self.device.meter.counts(self.device.fabric.instructions())
    }

    /// How often a failed job has reset the fabric.
    pub fn resets(&self) -> u64 {
        self.device.meter.resets
    }

    /// The running totals at the start of each of the first 256 jobs of the last operation, or of
    /// the last slice of one that the caller runs in slices.
    pub fn timeline(&self) -> &[Counts] {
        self.device.meter.timeline()
    }

    /// Has every core compute a pairing whose value is known, on each curve.
    pub fn self_test(&mut self) -> Result<(), Error> {
        self.curves.iter().try_for_each(|curve| self.device.with(&curve.pack, self_test::pairing))
    }

    pub fn load_key(&mut self, view: &KeyView) -> Result<FunctionKey, Error> {
        let curve = of_file(&mut self.curves, view.header())?;
        self.device.with(&curve.pack, |job| FunctionKey::load(job, view))
    }

    /// The bytes of each pair's element of GT, one after another.
    pub fn pairings(&mut self, pairs: &PairsView) -> Result<Vec<u8>, Error> {
        let curve = of_file(&mut self.curves, pairs.header())?;
        self.device.with(&curve.pack, |job| pairings::pairings(job, pairs))
    }

    /// Runs every slice of an operation, with one timeline.
    pub(crate) fn run_to_end<T>(
        &mut self,
        mut slice: impl FnMut(&mut Self) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        let outcome = loop {
            match slice(self).transpose() {
                Some(outcome) => break outcome,
                None => self.device.meter.keep_timeline = true,
            }
        };
        self.device.meter.keep_timeline = false;
        outcome
    }
}
