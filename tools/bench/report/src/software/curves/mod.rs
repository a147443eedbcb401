//! The workloads on curves: in mcl, in variable time, and a constant-time set on BLS12-381 also in blst. Work on a BN
//! curve moves to mcl's own.

mod blst;
mod chain;
mod decrypt;
mod group;
mod library;
mod logarithm;
mod masked;
mod mcl;
mod pairing;
#[cfg(test)]
mod tests;
mod twin;

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use decrypt::Prepared;
use logarithm::{Solver, baby_steps};
use mcl::{Mcl, MclCurve};
use pairing::Pairing;
use scotopic_bench::Task;
use scotopic_bench::inputs::{Decryptions, Pairings};
use scotopic_protocol::PairsView;
use scotopic_quadratic::table::Table;
use scotopic_schemes::Curve;

use self::blst::Blst;
use super::clock::{Timed, fastest};

pub fn time(task: &Task, table_bits: Option<u32>) -> Result<Vec<Timed>> {
    let curve = Curve::of(match task {
        Task::Decrypt(inputs) | Task::Table([(_, inputs), _]) => inputs.set.header().context("there is no key")?,
        Task::Pairings(inputs) => PairsView::parse(&inputs.file)?.header(),
        Task::Compute(_) | Task::Logarithm(..) => bail!("no library on a curve serves the task"),
    })?;
    if curve != Curve::RECOMMENDED {
        let mcl = Mcl::new(MclCurve::Bn254)?;
        let pairing = Pairing::new(&mcl, "mcl-bn254", [mcl.generator::<1>()?, mcl.generator::<2>()?]);
        return Ok(vec![Timed { library: "mcl", ms: in_library(&pairing, task, table_bits, Method::OnTwin)? }]);
    }
    let ms = in_library(&Pairing::bls12_381(&Mcl::new(MclCurve::Bls12381)?), task, table_bits, Method::Variable)?;
    let mut times = vec![Timed { library: "mcl", ms }];
    if matches!(task, Task::Decrypt(inputs) if inputs.set.keys.iter().any(|key| key.view().constant_time())) {
        let ms = in_library(&Pairing::bls12_381(&Blst::new()), task, table_bits, Method::Constant)?;
        times.push(Timed { library: "blst", ms });
    }
    Ok(times)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Variable,
    /// In variable time, on the task's [`twin`].
    OnTwin,
    Constant,
}

/// The milliseconds that one item takes.
fn in_library(pairing: &Pairing<'_>, task: &Task, table_bits: Option<u32>, method: Method) -> Result<f64> {
    let decrypt = |inputs: &Decryptions, table: &Table| -> Result<Vec<f64>> {
        let all = if method == Method::OnTwin { twin::decryptions(pairing, inputs)? } else { vec![inputs.clone()] };
        let times = all.iter().map(|inputs| decryptions(pairing, inputs, table, method == Method::Constant));
        Ok(times.collect::<Result<Vec<_>>>()?.concat())
    };
    let times = match task {
        Task::Decrypt(inputs) => decrypt(inputs, &*table(pairing, table_bits.context("no table is loaded")?)?)?,
        // On any curve, since the task's own results are exact and a library's are powers of those.
        Task::Pairings(inputs) => vec![pairings(pairing, &twin::pairings(pairing, inputs)?)?],
        Task::Table(sizes) => {
            let build = |(bits, samples): &(u32, Decryptions)| {
                let (table, ms) = fastest(|| baby_steps(pairing, *bits))?;
                decrypt(samples, &table).map(|_| ms)
            };
            sizes.iter().map(build).collect::<Result<_>>()?
        }
        Task::Compute(_) | Task::Logarithm(..) => bail!("no library on a curve serves the task"),
    };
    Ok(task.per_item(&times))
}

/// Keeps the last one, since the largest takes most of a minute. mcl's and blst's are the same.
fn table(pairing: &Pairing<'_>, bits: u32) -> Result<Rc<Table>> {
    thread_local!(static LAST: RefCell<Option<Rc<Table>>> = const { RefCell::new(None) });
    let kept = LAST.take().filter(|table| (table.curve(), table.bits()) == (pairing.name, bits));
    let table = kept.map_or_else(|| baby_steps(pairing, bits).map(Rc::new), Ok)?;
    LAST.set(Some(table.clone()));
    Ok(table)
}

/// Each request's milliseconds, from the ciphertext's file to its results. Their label would add a few comparisons.
fn decryptions(pairing: &Pairing<'_>, inputs: &Decryptions, table: &Table, constant_time: bool) -> Result<Vec<f64>> {
    let (prepared, solver) = (Prepared::new(pairing, &inputs.set, constant_time)?, Solver::new(pairing, table));
    let bounds = Vec::from_iter(inputs.set.keys.iter().map(|key| key.view().result_bound()));
    let mut times = Vec::new();
    for (ciphertext, expected) in &inputs.cases {
        let (results, ms) = fastest(|| -> Result<Vec<_>> {
            let elements = prepared.evaluate(ciphertext.view())?.into_iter().zip(&bounds);
            elements.map(|(element, &bound)| solver.solve(element, bound, constant_time)).collect()
        })?;
        ensure!(results == *expected, "a result is wrong");
        times.push(ms);
    }
    Ok(times)
}

fn pairings(pairing: &Pairing<'_>, inputs: &Pairings) -> Result<f64> {
    let (pairs, Pairing { g1, g2, .. }) = (PairsView::parse(&inputs.file)?, pairing);
    let (results, ms) = fastest(|| -> Result<Vec<_>> {
        pairs.pairs().map(|pair| Ok(pairing.encode(&pairing.of(g1.decode(pair.g1)?, g2.decode(pair.g2)?)))).collect()
    })?;
    ensure!(results == inputs.expected, "a result is wrong");
    Ok(ms)
}
