//! The workloads of the schemes that have no curve: one module for each.

mod integers;
mod lattice;
mod paillier;

use crate::Workload;

pub const WORKLOADS: &[&[Workload]] = &[paillier::WORKLOADS, lattice::WORKLOADS, integers::WORKLOADS];
