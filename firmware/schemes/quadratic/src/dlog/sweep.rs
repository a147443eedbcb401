//! The constant-time search: every giant step within the bound, a fixed number of probes, and a
//! fixed number of confirmations.
//!
//! No branch here depends on a fingerprint. The addresses of probes and of the next free place in a
//! [`Shortlist`] do, and the request's deadline hides their time.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::words::{FP12, WINDOW};
use scotopic_compute::Place;

use super::Solver;
use super::confirm::{Candidates, Masked};
use super::shortlist::{MAX_MATCHES, Shortlist, places_for_matches, places_for_trials};
use super::steps::{ASCENDING_SLOTS, JOB_WINDOWS, RADIUS, SPAN, Walk, Window};
use crate::table::CANDIDATES;
use crate::{Error, Job};

struct Sweep {
    bound: i64,
    last_step: i64,
    /// Steps, with their fingerprints.
    hits: Shortlist<(i64, u64)>,
}

impl Sweep {
    /// The first window starts at the lowest step.
    fn windows(&self) -> i64 {
        2 * self.last_step / SPAN + 1
    }
}

impl Solver {
    /// Refuses a bound that a sweep cannot cover.
    pub fn check_sweep(&self, key: usize, bound: u64) -> Result<(), Error> {
        self.check_reach(key, bound)?;
        let length = self.places_for_matches(self.last_step(bound as i64));
        if length <= MAX_MATCHES { Ok(()) } else { Err(Error::FingerprintsTooShort { key }) }
    }

    fn places_for_matches(&self, last_step: i64) -> usize {
        places_for_matches(
            (2 * last_step + 1) as f64 * CANDIDATES as f64 / (1u64 << self.table.fingerprint_bits()) as f64,
        )
    }

    /// The logarithm of each element of an array, if it is within that element's bound.
    pub(crate) async fn sweep(
        &self,
        job: &mut Job<'_>,
        elements: Place,
        bounds: impl Iterator<Item = u64>,
    ) -> Result<Vec<Masked>, Error> {
        let sweep = |bound| {
            let (bound, last_step) = (bound as i64, self.last_step(bound as i64));
            Sweep { bound, last_step, hits: Shortlist::new(self.places_for_matches(last_step)) }
        };
        let mut sweeps = Vec::from_iter(bounds.map(sweep));
        self.giant.load(job)?;
        let (most, per_job) = (sweeps.iter().map(Sweep::windows).max().unwrap_or(0), JOB_WINDOWS / sweeps.len());
        for first in (0..most).step_by(per_job) {
            job.checkpoint().await?;
            self.take_all_steps(job, elements, &mut sweeps, first..most.min(first + per_job as i64))?;
        }
        let candidates = |(index, sweep)| self.candidates(job, sweep, elements + index * FP12);
        let candidates: Vec<_> = sweeps.iter().enumerate().map(candidates).collect();
        self.confirm_masked(job, &candidates)
    }

    fn take_all_steps(
        &self,
        job: &mut Job,
        elements: Place,
        sweeps: &mut [Sweep],
        Range { start: first, end }: Range<i64>,
    ) -> Result<(), Error> {
        let mark = job.memory.mark();
        let share = (sweeps.len() * (end - first) as usize).div_ceil(job.schedule.cores());
        let mut walks = Vec::with_capacity(sweeps.len());
        for (index, sweep) in sweeps.iter().enumerate() {
            let (windows, offset) = (first..end.min(sweep.windows()), (RADIUS - sweep.last_step) * self.giant.stride);
            let walk = Walk { start: elements + index * FP12, offset, windows: windows.clone(), share };
            walks.push((windows, self.giant.walk(job, &self.powers, walk)?));
        }
        job.run()?;
        for (sweep, (windows, place)) in sweeps.iter_mut().zip(walks) {
            self.probe_all(job, sweep, windows, place);
        }
        job.memory.release(mark);
        Ok(())
    }

    /// Probes each step's first bucket, and then enough second buckets for all that have spilled.
    fn probe_all(&self, job: &mut Job, sweep: &mut Sweep, windows: Range<i64>, place: Place) {
        let (first, end) = (windows.start * SPAN - sweep.last_step, sweep.last_step + 1);
        let steps = (end.min(windows.end * SPAN - sweep.last_step) - first).max(0) as usize;
        let mut spills = Shortlist::new(places_for_trials(steps, self.table.expected_spills(steps)));
        let words = job.memory.read(place, windows.count() * WINDOW);
        for (first, window) in (first..).step_by(SPAN as usize).zip(Window::split(job.microcode, words)) {
            for (step, &slot) in (first..end).zip(&ASCENDING_SLOTS) {
                let fingerprint = window.fingerprint(slot.into());
                let (matched, spilled) = self.table.probe_first(fingerprint);
                sweep.hits.offer((step, fingerprint), matched);
                // A step that has matched will have both its buckets read again.
                spills.offer((step, fingerprint), spilled & !matched);
            }
        }
        for ((step, fingerprint), wanted) in spills.values() {
            sweep.hits.offer((step, fingerprint), wanted & self.table.probe_second(fingerprint));
        }
        job.count_probes((steps + spills.values().len()) as u64);
    }

    /// Looks the hits up again, entry by entry.
    fn candidates(&self, job: &mut Job, sweep: &Sweep, element: Place) -> Candidates {
        let length = sweep.hits.values().len();
        let mut matches = Shortlist::new(length);
        for ((step, fingerprint), wanted) in sweep.hits.values() {
            self.table
                .candidates(fingerprint)
                .for_each(|(index, matched)| matches.offer((step, index), wanted & matched));
        }
        job.count_probes(2 * length as u64);
        let matches = matches.values().map(|(found, _)| found).collect();
        Candidates { element, bound: sweep.bound, matches }
    }
}
