//! Software baselines: each workload's job on one core, in the best library for it, with its results checked. They are
//! here so that only the report links those libraries.

mod clock;
mod curves;
mod integers;
mod lattice;
mod loading;
mod modulus;
mod openssl;
mod paillier;
mod work;

use anyhow::{Result, ensure};
pub use clock::Timed;
use scotopic_bench::figures::figure;
use scotopic_bench::{Computation, Task, Workload};
use scotopic_lattice_host::routes::{BFV_EVALUATE, BFV_MULTIPLY};
use work::Baseline;

const BASELINES: &[&[Baseline]] = &[paillier::BASELINES, integers::BASELINES];

/// In every library that serves the task. Decryptions search a table of 2^`table_bits` entries.
pub fn each(task: &Task, table_bits: Option<u32>) -> Result<Vec<Timed>> {
    match task {
        Task::Compute(computation) if [BFV_MULTIPLY, BFV_EVALUATE].contains(&computation.route) => {
            Ok(vec![lattice::time(computation)?])
        }
        Task::Compute(computation) => from_files(computation),
        _ => curves::time(task, table_bits),
    }
}

/// Prints each library's time for each workload. Without `table_bits`, a workload has its own size of table.
pub fn print(workloads: &[Workload], table_bits: Option<u32>) -> Result<()> {
    for workload in workloads.iter().filter(|workload| workload.has_baseline) {
        for Timed { library, ms } in each(&workload.task()?, table_bits.or(workload.table_bits))? {
            println!("{workload}\t{library}\t{} ms", figure(ms));
        }
    }
    Ok(())
}

fn from_files(computation: &Computation) -> Result<Vec<Timed>> {
    let time = |&(_, library, prepare): &Baseline| {
        let (reply, ms) = clock::fastest(prepare(computation)?)?;
        ensure!((computation.is_correct)(&reply), "the result of {library} is wrong");
        Ok(Timed { library, ms: ms / computation.items as f64 })
    };
    BASELINES.iter().copied().flatten().filter(|(route, ..)| *route == computation.route).map(time).collect()
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_every_baseline_on_integers_gives_its_workloads_results() {
    let mut timed = 0;
    for workload in Workload::all().filter(|workload| workload.has_baseline && workload.table_bits.is_none()) {
        if let Task::Compute(computation) = workload.task().unwrap() {
            timed += from_files(&computation).unwrap().len();
        }
    }
    assert!(timed >= BASELINES.concat().len());
}
