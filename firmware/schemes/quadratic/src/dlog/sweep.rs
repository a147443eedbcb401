//! The constant-time search: every giant step within the bound, a fixed number of probes, and a
//! fixed number of confirmations.
//!
//! No branch here depends on a fingerprint. The addresses of probes, and of the [`Shortlist`] that takes a value and its
//! next free place, do, and the request's deadline hides their time.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::words::{self, FP12, WINDOW};
use scotopic_compute::{Cores, Pace, Place, WindowFull};
use scotopic_secret::probe_mut;

use super::Solver;
use super::confirm::{Candidates, Masked, Room};
use super::layout::STEP_POWERS;
use super::shortlist::{MAX_MATCHES, Shortlist, places_for_matches, places_for_trials};
use super::steps::{ASCENDING_SLOTS, JOB_WINDOWS, RADIUS, SPAN, Walk, Window, last_window};
use crate::table::CANDIDATES;
use crate::{Error, Job};

struct Sweep {
    bound: i64,
    last_step: i64,
    /// Steps, with their fingerprints.
    hits: Shortlist<(i64, u64)>,
}

impl Sweep {
    /// Those of its windows that have these ranks, from the lowest.
    fn windows(&self, ranks: Range<i64>) -> Range<i64> {
        let last = last_window(self.last_step);
        ranks.start - last..(ranks.end - last).min(last + 1)
    }

    /// Those of its steps that are in these windows.
    fn steps(&self, windows: &Range<i64>) -> Range<i64> {
        (windows.start * SPAN - RADIUS).max(-self.last_step)..(windows.end * SPAN - RADIUS).min(self.last_step + 1)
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

    /// For a sweep up to this bound.
    pub(crate) fn room(&self, job: &mut Job, bound: u64) -> Result<Room, WindowFull> {
        // A giant step has a sign.
        let bits = (self.table.bits() + self.last_step(bound as i64).max(1).ilog2() + 2) as usize;
        let (steps, bit_powers) = (job.memory.public(words::STEP_POWERS)?, job.memory.public((1 + bits) * FP12)?);
        Ok(Room { steps, bit_powers, bits })
    }

    /// Fills the room, which is best done while the cores are busy.
    pub(crate) fn furnish(&self, job: &mut Job, Room { steps, bit_powers, bits }: Room) {
        job.memory.fill(steps, words::STEP_POWERS).copy_from_slice(&self.giant.powers);
        let limbs = job.memory.fill(bit_powers, (1 + bits) * FP12);
        limbs.copy_from_slice(&self.bit_powers[..limbs.len()]);
    }

    /// The logarithm of each element of an array, if it is within that element's bound.
    pub(crate) async fn sweep(
        &self,
        cores: &Cores,
        job: &mut Job<'_>,
        room: Room,
        elements: Place,
        bounds: impl Iterator<Item = u64>,
    ) -> Result<Vec<Masked>, Error> {
        let sweep = |bound| {
            let (bound, last_step) = (bound as i64, self.last_step(bound as i64));
            Sweep { bound, last_step, hits: Shortlist::new(self.places_for_matches(last_step)) }
        };
        let mut sweeps = Vec::from_iter(bounds.map(sweep));
        job.broadcast_from(room.steps, STEP_POWERS, words::STEP_POWERS);
        let most = sweeps.iter().map(|sweep| 2 * last_window(sweep.last_step) + 1).max().unwrap_or(0);
        // A deadline makes a job longer.
        let per_job = (JOB_WINDOWS / 2 / sweeps.len()).max(1);
        let mut pace = Pace::default();
        for first in (0..most).step_by(per_job) {
            job.pace(&mut pace).await?;
            self.take_all_steps(cores, job, elements, &mut sweeps, first..most.min(first + per_job as i64))?;
        }
        let candidates = |(index, sweep)| self.candidates(job, sweep, elements + index * FP12);
        let candidates: Vec<_> = sweeps.iter().enumerate().map(candidates).collect();
        self.confirm_masked(job, room, &candidates)
    }

    fn take_all_steps(
        &self,
        cores: &Cores,
        job: &mut Job,
        elements: Place,
        sweeps: &mut [Sweep],
        ranks: Range<i64>,
    ) -> Result<(), Error> {
        let mark = job.memory.mark();
        let share = (sweeps.len() * ranks.clone().count()).div_ceil(job.schedule.cores());
        let mut walks = Vec::with_capacity(sweeps.len());
        for (index, sweep) in sweeps.iter().enumerate() {
            let windows = sweep.windows(ranks.clone());
            let walk = Walk { start: elements + index * FP12, offset: 0, windows: windows.clone(), share };
            walks.push((windows, self.giant.walk(job, &self.powers, walk)?));
        }
        job.run()?;
        cores.start_deadline(job);
        self.probe_all(job, sweeps, &walks);
        job.memory.release(mark);
        Ok(())
    }

    /// Probes each step's first bucket, and then enough second buckets for all that have spilled.
    fn probe_all(&self, job: &mut Job, sweeps: &mut [Sweep], walks: &[(Range<i64>, Place)]) {
        let all = sweeps.iter().zip(walks).map(|(sweep, (windows, _))| sweep.steps(windows).count()).sum();
        let mut spills = Shortlist::new(places_for_trials(all, self.table.expected_spills(all)));
        for (number, (sweep, (windows, place))) in (0u32..).zip(sweeps.iter_mut().zip(walks)) {
            let (Range { start: first, end }, lowest) = (sweep.steps(windows), windows.start * SPAN - RADIUS);
            // A window holds its nearest steps first.
            let needed = if sweep.last_step <= RADIUS { 2 * sweep.last_step as usize + 2 } else { usize::MAX };
            let words = job.memory.read(*place, needed.min(windows.clone().count() * WINDOW));
            // As a local, it stays in registers.
            let mut hits = core::mem::take(&mut sweep.hits);
            for (lowest, window) in (lowest..).step_by(SPAN as usize).zip(Window::split(job.microcode, words)) {
                let skipped = (first - lowest).max(0);
                for (step, &slot) in (lowest + skipped..end).zip(&ASCENDING_SLOTS[skipped as usize..]) {
                    let fingerprint = window.fingerprint(slot.into());
                    let (matched, spilled) = self.table.probe_first(fingerprint);
                    hits.offer((step, fingerprint), matched);
                    // A step that has matched will have both its buckets read again.
                    spills.offer((number, step as i32, fingerprint), spilled & !matched);
                }
            }
            sweep.hits = hits;
        }
        for ((number, step, fingerprint), wanted) in spills.values() {
            probe_mut(&mut sweeps[number as usize])
                .hits
                .offer((step.into(), fingerprint), wanted & self.table.probe_second(fingerprint));
        }
        job.count_probes((all + spills.values().len()) as u64);
    }

    /// Looks the hits up again, entry by entry.
    fn candidates(&self, job: &mut Job, sweep: &Sweep, element: Place) -> Candidates {
        let length = sweep.hits.values().len();
        let mut matches = Shortlist::new(length);
        for ((step, fingerprint), wanted) in sweep.hits.values() {
            self.table.candidates(fingerprint, |index, matched| matches.offer((step, index), wanted & matched));
        }
        job.count_probes(2 * length as u64);
        let matches = matches.values().map(|(found, _)| found).collect();
        Candidates { element, bound: sweep.bound, matches }
    }
}
