//! Software baselines for the schemes that have no curve: one module for each. They are here so that only the
//! report links the libraries that they use.

mod integers;
mod lattice;
mod paillier;
mod work;

use anyhow::Result;
use scotopic_bench::{Computation, baseline};
use work::Baseline;

const BASELINES: &[&[Baseline]] = &[paillier::BASELINES, integers::BASELINES, lattice::BASELINES];

/// The milliseconds that one item takes, if its route has a baseline.
pub fn time(computation: &Computation) -> Result<Option<f64>> {
    let found = BASELINES.iter().copied().flatten().find(|(route, _)| *route == computation.route);
    let Some((_, prepare)) = found else { return Ok(None) };
    let (reply, ms) = baseline::fastest(prepare(computation)?)?;
    anyhow::ensure!((computation.is_correct)(&reply), "the software baseline's result is wrong");
    Ok(Some(ms / computation.items as f64))
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_every_baseline_gives_its_workloads_results() {
    let mut timed = 0;
    for workload in scotopic_bench::Workload::all().filter(|workload| workload.table_bits.is_none()) {
        if let scotopic_bench::Task::Compute(computation) = workload.task().unwrap() {
            timed += time(&computation).unwrap().inspect(|ms| println!("{workload}: {ms:.2} ms")).iter().count();
        }
    }
    assert!(timed >= BASELINES.concat().len());
}
