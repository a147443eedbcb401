//! The workloads of the schemes that have no curve: one module for each.

mod integers;
mod lattice;
mod paillier;

use rand_chacha::ChaCha20Rng;

use crate::inputs::seeded;
use crate::{Computation, Error, Task, Workload};

pub const WORKLOADS: &[&[Workload]] = &[paillier::WORKLOADS, lattice::WORKLOADS, integers::WORKLOADS];

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Draws a scheme's request from the fixed seed.
fn task<E: Into<Cause>>(make: impl FnOnce(&mut ChaCha20Rng) -> Result<Computation, E>) -> Result<Task, Error> {
    make(&mut seeded()).map(Task::Compute).map_err(|cause| Error::Inputs(cause.into()))
}
