//! Building, installing and removing the curves' tables.

use alloc::rc::{Rc, Weak};
use alloc::vec::Vec;

use scotopic_compute::Cores;
use scotopic_http::Share;
use scotopic_protocol::api::Building;

use crate::curves::{Curve, Curves};
use crate::dlog::{Powers, TableBuild, spot_check};
use crate::table::{self, Table};
use crate::{Error, FunctionKey, Job, Solver};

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
    Ok(())
}

fn start_build(curves: &Curves, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<TableBuild, Error> {
    Table::check(curve, bits, fingerprint_bits)?;
    let memory = curves.reserve_table(table::bytes_for(bits))?;
    Ok(TableBuild::new(Table::reserve(curve, bits, fingerprint_bits)?, memory))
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

/// Builds a table of 2^`bits` entries, unless the curve has one as large or one that a user chose.
pub async fn cover(cores: &Cores, name: &str, bits: u32) -> Result<(), Error> {
    let most = table::bits_within(cores.geometry().chip.limits.tables);
    let (curves, bits) = (Curves::of(cores)?, bits.max(table::MIN_AUTOMATIC_BITS).min(most));
    let curve = curves.named(name)?;
    let is_covered =
        || curve.is_chosen.get() || curve.solver.borrow().iter().any(|solver| solver.table().bits() >= bits);
    if is_covered() {
        return Ok(());
    }
    let shared = curve.covering.borrow().upgrade().unwrap_or_default();
    curve.covering.replace(Rc::downgrade(&shared));
    while !is_covered() {
        let start = || start_build(&curves, name, bits, table::MAX_FINGERPRINT_BITS);
        shared.replace(build_on(cores, curve, shared.take().map_or_else(start, Ok)?, false)?);
        cores.pause().await;
    }
    Ok(())
}

/// As [`cover`], with a smaller table where memory is short. No lack of one may keep a card from being unlocked.
async fn cover_at_most(cores: &Cores, name: &str, most: u32) -> Result<(), Error> {
    for bits in (table::MIN_AUTOMATIC_BITS..=most).rev() {
        match cover(cores, name, bits).await {
            Err(Error::Table(table::Error::OutOfMemory { .. })) => {}
            outcome => return outcome,
        }
    }
    Ok(())
}

/// Sees that keys of one curve, which are to be stored, have a table for as long as they are.
pub async fn provide_table(cores: &Cores, keys: &mut [FunctionKey]) -> Result<(), Error> {
    let bits = Rc::new(table::bits_for_stored(keys.iter().map(FunctionKey::result_bound)));
    let Some(first) = keys.first_mut() else { return Ok(()) };
    let curves = Curves::of(cores)?;
    let wanted = &curves.named(first.curve())?.wanted;
    wanted.borrow_mut().retain(|bits| bits.strong_count() > 0);
    wanted.borrow_mut().push(Rc::downgrade(&bits));
    first.table_bits = Some(bits.clone());
    cores.set_up(cover_at_most(cores, first.curve(), *bits)).await
}

/// The automatic table that some request is waiting for.
pub fn building(cores: &Cores) -> Result<Option<Building>, Error> {
    Ok(Curves::of(cores)?.all.iter().find_map(|curve| {
        let (bits, entries) = curve.covering.borrow().upgrade()?.borrow().as_ref()?.progress();
        Some(Building { curve: curve.pack.curve.clone(), bits, entries })
    }))
}

/// Replaces the table of this one's curve, if its first entries are that curve's.
pub fn install_table(cores: &Cores, table: Table) -> Result<(), Error> {
    let curves = Curves::of(cores)?;
    let (memory, curve) = (curves.reserve_table(table::bytes_for(table.bits()))?, curves.named(table.curve())?);
    let (mut job, powers) = open(cores, curve)?;
    spot_check(&mut job, &powers, &table)?;
    adopt(&mut job, curve, powers, (table, memory), true)
}

/// Stored keys get an automatic table in its place.
pub async fn remove_table(cores: &Cores, name: &str) -> Result<(), Error> {
    let curves = Curves::of(cores)?;
    let curve = curves.named(name)?;
    curve.is_chosen.set(false);
    curve.solver.take().ok_or_else(|| Error::NoTable(name.into()))?;
    let wanted = curve.wanted.borrow().iter().filter_map(Weak::upgrade).map(|bits| *bits).max();
    cover_at_most(cores, name, wanted.unwrap_or(0)).await
}
