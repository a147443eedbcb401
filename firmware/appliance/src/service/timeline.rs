//! When each of a request's jobs began, for the profiler.

use alloc::vec::Vec;

use scotopic_protocol::{Counts, Stats};

use super::Service;
use crate::fabric::Fabric;

/// Running totals at the start of each job, if the request asked for them.
pub struct Timeline {
    engine: &'static str,
    totals: Option<Vec<Counts>>,
}

impl Timeline {
    /// The counts since `origin`.
    pub fn since(&self, origin: Option<Counts>) -> Option<Vec<Stats>> {
        let (totals, origin) = self.totals.as_ref().zip(origin)?;
        Some(totals.iter().map(|&total| Stats::new(self.engine, total - origin)).collect())
    }
}

impl<F: Fabric> Service<F> {
    /// Of the accelerator's last operation.
    pub(super) fn timeline(&self, wanted: bool) -> Timeline {
        Timeline { engine: F::ENGINE, totals: wanted.then(|| self.accelerator.timeline().into()) }
    }
}
