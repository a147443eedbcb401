//! Building, installing and removing the accelerator's tables.

use alloc::rc::Rc;
use alloc::string::String;

use super::curve::{Curve, find};
use crate::budget::Share;
use crate::dlog::baby_steps::{self, BabySteps};
use crate::dlog::{Powers, Solver};
use crate::fabric::Fabric;
use crate::job::{Device, Job};
use crate::table::{self, Table};
use crate::{Accelerator, Error};

/// Two tables of the largest size, and some small ones.
pub const MAX_TABLE_BYTES: usize = 2 * table::bytes_for(table::MAX_BITS) + (64 << 20);
/// The sizes of the tables that [`Accelerator::cover`] builds.
const AUTOMATIC_BITS: (u32, u32) = (12, table::MAX_AUTOMATIC_BITS);

/// A table that the cores are filling.
pub struct TableBuild {
    curve: String,
    /// Until it is full.
    table: Option<(Table, Share)>,
    steps: Option<BabySteps>,
}

impl<F: Fabric> Accelerator<F> {
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.curves.iter().filter_map(|curve| Some(curve.solver.as_ref()?.table()))
    }

    pub(crate) fn reserve_table(&self, bytes: usize) -> Result<Share, Error> {
        Ok(self.table_memory.take(bytes).ok_or(table::Error::OutOfMemory { bytes })?)
    }

    pub fn start_table(&mut self, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<TableBuild, Error> {
        find(&mut self.curves, curve)?;
        Table::check(curve, bits, fingerprint_bits)?;
        let memory = self.reserve_table(table::bytes_for(bits))?;
        let table = Some((Table::new(curve, bits, fingerprint_bits)?, memory));
        Ok(TableBuild { curve: curve.into(), table, steps: None })
    }

    /// Runs one slice, and says whether the table is full. It has then replaced its curve's.
    pub fn continue_table(&mut self, build: &mut TableBuild) -> Result<bool, Error> {
        adopt(&mut self.device, find(&mut self.curves, &build.curve)?, |job, powers| {
            let Some((table, _)) = &mut build.table else { return Ok(None) };
            let steps = match &mut build.steps {
                Some(steps) => steps,
                none => none.insert(BabySteps::for_table(job, powers, table)?),
            };
            Ok(if steps.fill(job, powers, table)? { build.table.take() } else { None })
        })?;
        Ok(build.table.is_none())
    }

    /// Builds a table on the cores. It replaces the curve's table only if that succeeds.
    pub fn build_table(&mut self, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<(), Error> {
        let mut build = self.start_table(curve, bits, fingerprint_bits)?;
        self.run_to_end(|accelerator| Ok(accelerator.continue_table(&mut build)?.then_some(())))
    }

    /// Replaces the table of this one's curve, if its first entries are that curve's.
    pub fn install_table(&mut self, table: Table) -> Result<(), Error> {
        let memory = self.reserve_table(table::bytes_for(table.bits()))?;
        adopt(&mut self.device, find(&mut self.curves, table.curve())?, |job, powers| {
            baby_steps::spot_check(job, powers, &table).map(|()| Some((table, memory)))
        })
    }

    /// Says whether the curve had a table.
    pub fn remove_table(&mut self, curve: &str) -> Result<bool, Error> {
        let curve = find(&mut self.curves, curve)?;
        curve.chosen = false;
        Ok(curve.solver.take().is_some())
    }

    /// Builds the smallest table that reaches this bound, up to 2^20 entries, unless the curve has
    /// one as large or one that a user chose.
    pub fn cover(&mut self, curve: &str, bound: u64) -> Result<(), Error> {
        self.run_to_end(|accelerator| Ok((!accelerator.continue_cover(curve, bound)?).then_some(())))
    }

    /// Runs one slice of [`cover`](Self::cover) if any is needed, and says whether one was.
    pub fn continue_cover(&mut self, name: &str, bound: u64) -> Result<bool, Error> {
        let bits = table::bits_for(bound).clamp(AUTOMATIC_BITS.0, AUTOMATIC_BITS.1);
        let curve = find(&mut self.curves, name)?;
        if curve.chosen || curve.solver.as_ref().is_some_and(|solver| solver.table().bits() >= bits) {
            return Ok(false);
        }
        let mut build = match curve.covering.take() {
            Some(build) => build,
            None => self.start_table(name, bits, table::MAX_FINGERPRINT_BITS)?,
        };
        let full = self.continue_table(&mut build)?;
        let curve = find(&mut self.curves, name)?;
        (curve.chosen, curve.covering) = (false, (!full).then_some(build));
        Ok(true)
    }
}

/// Gives the curve the table that `prepare` returns, if it returns one.
fn adopt<F: Fabric>(
    device: &mut Device<F>,
    curve: &mut Curve,
    prepare: impl FnOnce(&mut Job<F>, &Powers) -> Result<Option<(Table, Share)>, Error>,
) -> Result<(), Error> {
    let solver = device.with(&curve.pack, |job| {
        let powers = match &mut curve.powers {
            Some(powers) => powers,
            none => none.insert(Powers::compute(job)?),
        };
        prepare(job, powers)?.map(|(table, memory)| Solver::new(job, powers, table, memory)).transpose()
    })?;
    if let Some(solver) = solver {
        (curve.solver, curve.chosen, curve.covering) = (Some(Rc::new(solver)), true, None);
    }
    Ok(())
}
