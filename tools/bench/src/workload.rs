//! A named workload, with the paper's figures and the project's targets.

use std::fmt;

use anyhow::Result;
use rand_chacha::ChaCha20Rng;
use scotopic_schemes::Curve;

use crate::inputs::seeded;
use crate::{Computation, Task};

/// How far the simulator's cycles may be from the RTL's, in per cent.
pub const MAX_DRIFT: f64 = 2.0;

/// A row of the benchmark.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Workload {
    pub name: &'static str,
    /// What is done, and what one item is.
    pub work: &'static str,
    pub curve: Curve,
    /// If the paper does this work.
    pub paper_ms: Option<f64>,
    pub target_ms: Option<f64>,
    /// The size of the table that it searches by default, if it searches one built beforehand.
    pub table_bits: Option<u32>,
    pub(crate) inputs: fn() -> Result<Task>,
}

impl Workload {
    /// For a scheme that has no curve. Its figures are for the default curve's configuration.
    pub(crate) const fn of_scheme(
        name: &'static str,
        work: &'static str,
        paper_ms: Option<f64>,
        target_ms: Option<f64>,
        inputs: fn() -> Result<Task>,
    ) -> Workload {
        Workload { name, work, curve: Curve::DEFAULT, paper_ms, target_ms, table_bits: None, inputs }
    }

    /// Makes the inputs, which are the same on every run.
    pub fn task(&self) -> Result<Task> {
        (self.inputs)()
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Draws a scheme's request from the fixed seed.
pub(crate) fn task<E: Into<anyhow::Error>>(
    make: impl FnOnce(&mut ChaCha20Rng) -> Result<Computation, E>,
) -> Result<Task> {
    make(&mut seeded()).map(Task::Compute).map_err(Into::into)
}
