//! The operations of the appliance, on one fabric.
//!
//! Those that can be long run in slices, and keep nothing on the fabric between them.

mod curve;
mod decryption;
mod loaded;
mod operations;
mod tables;

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Pack, Purpose};
use scotopic_protocol::{CiphertextView, Counts, KeyView, PairsView, ProjectionView};
use zeroize::Zeroizing;

use crate::budget::Budget;
use crate::fabric::Fabric;
use crate::job::{Device, Meter};
use crate::{Error, FunctionKey, Projecting, Projection, Timing, pairing, qf};
use curve::{Curve, find, of_file};
pub use decryption::{Decryption, Results, Sealed};
pub use loaded::LoadedPack;
use tables::MAX_TABLE_BYTES;
pub use tables::TableBuild;

pub struct Accelerator<F> {
    device: Device<F>,
    curves: Vec<Curve>,
    table_memory: Budget,
}

impl<F: Fabric> Accelerator<F> {
    /// Checks each pack file of the fabric's width; a curve's pack for decryption comes first. It runs
    /// nothing on the fabric.
    pub fn new(fabric: F, packs: &[&[u8]]) -> Result<Self, Error> {
        let mut curves = Vec::new();
        for bytes in packs {
            match Pack::from_bytes(bytes)? {
                pack if pack.width != fabric.geometry().width => {}
                pack if pack.purpose == Purpose::Decryption => curves.push(Curve::new(CheckedPack::new(pack)?)),
                pack => _ = find(&mut curves, &pack.curve)?.projector.insert(CheckedPack::new(pack)?),
            }
        }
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

    /// No work. It has no count of instructions where the machine keeps none.
    pub fn no_work(&self) -> Counts {
        Counts { firmware_instructions: self.fabric().instructions().and(Some(0)), ..Counts::ZERO }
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
        self.curves.iter().try_for_each(|curve| self.device.with(&curve.pack, pairing::self_test))
    }

    pub fn load_key(&mut self, view: &KeyView) -> Result<FunctionKey, Error> {
        let curve = of_file(&mut self.curves, view.header())?;
        self.device.with(&curve.pack, |job| FunctionKey::load(job, view))
    }

    /// The bytes of each pair's element of GT, one after another.
    pub fn pairings(&mut self, pairs: &PairsView) -> Result<Vec<u8>, Error> {
        let curve = of_file(&mut self.curves, pairs.header())?;
        self.device.with(&curve.pack, |job| pairing::each(job, pairs))
    }

    /// Whether the product of the pairings is one.
    pub fn check_product(&mut self, pairs: &PairsView) -> Result<bool, Error> {
        let curve = of_file(&mut self.curves, pairs.header())?;
        self.device.with(&curve.pack, |job| pairing::is_one(job, pairs))
    }

    /// It runs nothing on the fabric.
    pub fn load_projection(&mut self, view: &ProjectionView) -> Result<Projection, Error> {
        Ok(Projection::new(of_file(&mut self.curves, view.header)?.projector()?, view))
    }

    /// Runs one slice, and gives the projected ciphertext's file after the last. In constant time its
    /// jobs and instructions depend on public values alone.
    pub fn continue_projection(
        &mut self,
        projection: &Projection,
        state: &mut Projecting,
        ciphertext: &CiphertextView,
        timing: Timing,
    ) -> Result<Option<Zeroizing<Vec<u8>>>, Error> {
        projection.admit(ciphertext)?;
        let pack = of_file(&mut self.curves, ciphertext.header())?.projector()?;
        self.device.with(pack, |job| qf::project(job, projection, state, ciphertext, timing))
    }

    pub fn project(
        &mut self,
        projection: &Projection,
        ciphertext: &CiphertextView,
        timing: Timing,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let mut state = Projecting::default();
        self.run_to_end(|accelerator| accelerator.continue_projection(projection, &mut state, ciphertext, timing))
    }

    /// Runs every slice of an operation, with one timeline.
    fn run_to_end<T>(&mut self, mut slice: impl FnMut(&mut Self) -> Result<Option<T>, Error>) -> Result<T, Error> {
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
