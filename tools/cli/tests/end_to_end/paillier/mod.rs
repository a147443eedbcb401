//! `paillier`, `modular` and `mife`, judged by python-paillier's vectors, num-bigint and plain sums.

mod arrays;
mod distances;
mod mife;
mod names;
mod refusals;
mod samples;
mod secrets;
mod vectors;

use std::fmt::Display;

use scotopic_emulator::Engine;

use crate::rig::Rig;

/// Its key has 1024 bits, so that tests are quick.
const SAMPLES: &str = "tools/cli/tests/samples/v1/paillier";

fn with_samples() -> Rig {
    let rig = Rig::on(Engine::Model);
    rig.copy(SAMPLES, "");
    rig
}

fn csv(values: &[impl Display], columns: usize) -> String {
    values.chunks(columns).map(|row| Vec::from_iter(row.iter().map(ToString::to_string)).join(",") + "\n").collect()
}
