//! Each scheme's workloads.

mod integers;
mod lattice;
mod paillier;
mod quadratic;

use std::str::FromStr;

use anyhow::{Context, Result};
use scotopic_schemes::Curve;

use crate::Workload;

const WORKLOADS: &[&[Workload]] = &[quadratic::WORKLOADS, paillier::WORKLOADS, lattice::WORKLOADS, integers::WORKLOADS];

impl Workload {
    pub fn all() -> impl Iterator<Item = Workload> {
        WORKLOADS.iter().copied().flatten().copied()
    }

    /// Whether an appliance with these curves can run it. The schemes that have no curve run at either word width.
    pub fn runs_with(&self, curves: &[Curve]) -> bool {
        curves.contains(&self.curve) || quadratic::WORKLOADS.iter().all(|other| other.name != self.name)
    }
}

impl FromStr for Workload {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all().find(|workload| workload.name == name).with_context(|| format!("there is no workload {name:?}"))
    }
}
