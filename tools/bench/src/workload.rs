//! A named workload, with the paper's figures and the project's targets.

use std::fmt;

use anyhow::Result;
use rand_chacha::ChaCha20Rng;
use scotopic_isa::boards::DEFAULT_CONFIG;
use scotopic_isa::{Config, Width};
use scotopic_protocol::SetupId;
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
    /// For a scheme that has no curve, and a target on the default configuration too.
    pub default_target_ms: Option<f64>,
    /// Whether Verilator would take many minutes.
    pub is_long: bool,
    /// Whether the same work is timed in software.
    pub has_baseline: bool,
    /// Whether its whole request must take less than that.
    pub beats_software: bool,
    /// For a workload that is judged by its whole request.
    pub request_target: Option<RequestTarget>,
    /// The size of the table that it searches by default, unless that is the appliance's own.
    pub table_bits: Option<u32>,
    pub(crate) inputs: fn() -> Result<Task>,
}

#[derive(Clone, Copy, Debug)]
pub struct RequestTarget {
    pub request_ms: f64,
    pub per_second: f64,
}

impl Workload {
    /// For a scheme that has no curve. Its figures are for the papers' configuration.
    pub(crate) const fn of_scheme(
        name: &'static str,
        work: &'static str,
        paper_ms: Option<f64>,
        target_ms: Option<f64>,
        inputs: fn() -> Result<Task>,
    ) -> Workload {
        Workload {
            name,
            work,
            curve: Curve::PAPER,
            paper_ms,
            target_ms,
            default_target_ms: None,
            is_long: false,
            has_baseline: true,
            beats_software: false,
            request_target: None,
            table_bits: None,
            inputs,
        }
    }

    /// A further row of a paper, which has only that paper's time to beat.
    pub(crate) const fn of_paper(
        name: &'static str,
        work: &'static str,
        paper_ms: f64,
        inputs: fn() -> Result<Task>,
    ) -> Workload {
        Workload { has_baseline: false, ..Workload::of_scheme(name, work, Some(paper_ms), None, inputs) }
    }

    pub(crate) const fn long(self) -> Workload {
        Workload { is_long: true, ..self }
    }

    pub(crate) const fn beating_software(self) -> Workload {
        Workload { beats_software: true, ..self }
    }

    pub(crate) const fn on_default(self, target_ms: f64) -> Workload {
        Workload { default_target_ms: Some(target_ms), ..self }
    }

    /// The configuration that its figures are for: the default, or the narrower one that the papers' curve allows.
    pub fn config(&self) -> &'static str {
        let width = Width::from_bits(8 * self.curve.header(SetupId::UNKNOWN).element_bytes);
        width.and_then(Config::largest).map_or(DEFAULT_CONFIG, |config| config.name)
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
