//! The workloads of the schemes that have no curve: one module for each.

mod integers;
mod paillier;

use crate::Workload;

pub const WORKLOADS: &[&[Workload]] = &[paillier::WORKLOADS, integers::WORKLOADS];
