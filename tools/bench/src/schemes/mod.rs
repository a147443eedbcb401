//! The workloads of the schemes that have no curve: one module for each.

use crate::Workload;

pub const WORKLOADS: &[&[Workload]] = &[];
