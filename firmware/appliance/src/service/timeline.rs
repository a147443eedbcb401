//! When each of a request's jobs began, for the profiler.

use alloc::vec::Vec;

use scotopic_protocol::{Counts, Stats};

use crate::Accelerator;
use crate::fabric::Fabric;
use crate::job::TIMELINE_JOBS;

pub struct Timeline {
    engine: &'static str,
    /// Running totals at the start of each job, if the request asked for them. They are as if
    /// nothing had run between its slices.
    totals: Option<Vec<Counts>>,
    paused: Counts,
}

impl Timeline {
    pub fn new(engine: &'static str, wanted: bool) -> Timeline {
        Timeline { engine, totals: wanted.then(Vec::new), paused: Counts::ZERO }
    }

    /// Adds the accelerator's last operation, which began at `start`.
    pub fn add_slice<F: Fabric>(&mut self, start: Counts, accelerator: &Accelerator<F>) {
        if let Some(totals) = &mut self.totals {
            totals.iter_mut().for_each(|total| *total = *total + (start - self.paused));
            totals.extend(accelerator.timeline().iter().take(TIMELINE_JOBS - totals.len()));
            self.paused = accelerator.counts();
        }
    }

    /// The counts since `origin`.
    pub fn since(&self, origin: Option<Counts>) -> Option<Vec<Stats>> {
        let (totals, origin) = self.totals.as_ref().zip(origin)?;
        Some(totals.iter().map(|&total| Stats::new(self.engine, total - origin)).collect())
    }
}
