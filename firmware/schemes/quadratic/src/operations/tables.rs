//! Building, installing and removing the curves' tables.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_compute::Cores;
use scotopic_http::Share;

use crate::curves::{Curve, Curves};
use crate::dlog::{Powers, TableBuild, spot_check};
use crate::table::{self, Table};
use crate::{Error, Job, Solver};

/// The least size of a table that [`cover`] builds.
const MIN_AUTOMATIC_BITS: u32 = 12;

/// Those of the curves that have one.
pub fn tables(cores: &Cores) -> Result<Vec<Rc<Solver>>, Error> {
    Ok(Curves::of(cores)?.all.iter().filter_map(|curve| curve.solver.borrow().clone()).collect())
}

fn open<'c>(cores: &Cores, curve: &'c Curve) -> Result<(Job<'c>, Rc<Powers>), Error> {
    let mut job = cores.job(&curve.pack)?;
    let powers = curve.powers.get().cloned().map_or_else(|| Powers::compute(&mut job).map(Rc::new), Ok)?;
    Ok((job, curve.powers.get_or_init(|| powers).clone()))
}

fn adopt(
    job: &mut Job,
    curve: &Curve,
    powers: Rc<Powers>,
    table: (Table, Share),
    is_chosen: bool,
) -> Result<(), Error> {
    curve.solver.replace(Some(Solver::new(job, powers, table)?.into()));
    curve.is_chosen.set(is_chosen);
    curve.covering.set(None);
    Ok(())
}

fn start_build(curves: &Curves, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<TableBuild, Error> {
    Table::check(curve, bits, fingerprint_bits)?;
    let memory = curves.reserve_table(table::bytes_for(bits))?;
    Ok(TableBuild::new(Table::new(curve, bits, fingerprint_bits)?, memory))
}

/// Works on a table for one slice, and gives it back unless it has become the curve's.
fn build_on(cores: &Cores, curve: &Curve, mut build: TableBuild, is_chosen: bool) -> Result<Option<TableBuild>, Error> {
    let (mut job, powers) = open(cores, curve)?;
    if !build.fill(&mut job, &powers)? {
        return Ok(Some(build));
    }
    adopt(&mut job, curve, powers, build.into_table(), is_chosen).map(|()| None)
}

/// Builds a table on the cores. It replaces the curve's table only if that succeeds.
pub async fn build_table(cores: &Cores, name: &str, bits: u32, fingerprint_bits: u32) -> Result<(), Error> {
    let curves = Curves::of(cores)?;
    let (curve, mut build) = (curves.named(name)?, start_build(&curves, name, bits, fingerprint_bits)?);
    while let Some(rest) = build_on(cores, curve, build, true)? {
        build = rest;
        cores.pause().await;
    }
    Ok(())
}

/// Builds the smallest table that reaches this bound, up to 2^20 entries, unless the curve has one as large or one
/// that a user chose.
pub async fn cover(cores: &Cores, name: &str, bound: u64) -> Result<(), Error> {
    let (curves, bits) =
        (Curves::of(cores)?, table::bits_for(bound).clamp(MIN_AUTOMATIC_BITS, table::MAX_AUTOMATIC_BITS));
    let curve = curves.named(name)?;
    let is_covered =
        || curve.is_chosen.get() || curve.solver.borrow().iter().any(|solver| solver.table().bits() >= bits);
    while !is_covered() {
        let start = || start_build(&curves, name, bits, table::MAX_FINGERPRINT_BITS);
        curve.covering.set(build_on(cores, curve, curve.covering.take().map_or_else(start, Ok)?, false)?);
        cores.pause().await;
    }
    Ok(())
}

/// Replaces the table of this one's curve, if its first entries are that curve's.
pub fn install_table(cores: &Cores, table: Table) -> Result<(), Error> {
    let curves = Curves::of(cores)?;
    let (memory, curve) = (curves.reserve_table(table::bytes_for(table.bits()))?, curves.named(table.curve())?);
    let (mut job, powers) = open(cores, curve)?;
    spot_check(&mut job, &powers, &table)?;
    adopt(&mut job, curve, powers, (table, memory), true)
}

pub fn remove_table(cores: &Cores, name: &str) -> Result<(), Error> {
    let curves = Curves::of(cores)?;
    let curve = curves.named(name)?;
    curve.is_chosen.set(false);
    curve.solver.take().map(drop).ok_or_else(|| Error::NoTable(name.into()))
}
