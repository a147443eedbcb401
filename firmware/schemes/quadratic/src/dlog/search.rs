//! The variable-time search: giant steps outward from zero in both directions, to the first match.
//!
//! Ring r is the pair of windows r and -r. Each round computes more rings than the last, because a
//! fingerprint costs far less than the probe that may never need it.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Kernel;
use scotopic_check::words::{FP12, WINDOW};
use scotopic_compute::Place;

use super::Solver;
use super::layout::{ELEMENT, REST, STEP_POWERS};
use super::solver::equal;
use super::steps::{FIRST_SLOT, JOB_WINDOWS, SPAN, Walk, Window, last_window, offset};
use crate::{Error, Job};

/// How many times more rings a round takes than all those before it.
const GROWTH: i64 = 2;

/// The search for one logarithm.
struct Search {
    /// Where its element stands in their array.
    offset: usize,
    /// The largest magnitude to accept, and the farthest ring that can find it.
    limit: i64,
    last_ring: i64,
    /// This round's windows that are still to be probed, nearest last.
    windows: Vec<(i64, Place)>,
    /// Where to go on in the nearest one.
    next_slot: usize,
    result: Option<i64>,
}

/// A giant step whose fingerprint the table has for g^j.
#[derive(Clone, Copy)]
struct Match {
    window: i64,
    offset: i64,
    j: u32,
}

impl Solver {
    /// The logarithm of each element of an array, if its magnitude is within the element's bound and the table's reach.
    pub(crate) async fn search(
        &self,
        job: &mut Job<'_>,
        elements: Place,
        bounds: impl Iterator<Item = u64>,
    ) -> Result<Vec<Option<i64>>, Error> {
        let search = |(index, bound): (usize, u64)| {
            let limit = bound.min(self.table.reach()) as i64;
            let last_ring = last_window(self.last_step(limit));
            Search { offset: index * FP12, limit, last_ring, windows: Vec::new(), next_slot: FIRST_SLOT, result: None }
        };
        let (mut searches, mut ring) = (Vec::from_iter(bounds.enumerate().map(search)), 0);
        self.giant.load(job)?;
        loop {
            let mut open: Vec<_> = searches.iter_mut().filter(|search| search.needs(ring)).collect();
            if open.is_empty() {
                return Ok(searches.iter().map(|search| search.result).collect());
            }
            job.checkpoint().await?;
            let (mark, count) = (job.memory.mark(), (GROWTH * ring).min((JOB_WINDOWS / 2 / open.len()) as i64).max(1));
            self.take_steps(job, elements, &mut open, ring..ring + count)?;
            while self.confirm_next_matches(job, elements, &mut open)? {}
            job.memory.release(mark);
            ring += count;
        }
    }

    fn take_steps(
        &self,
        job: &mut Job,
        elements: Place,
        searches: &mut [&mut Search],
        rings: Range<i64>,
    ) -> Result<(), Error> {
        let share = (2 * searches.len() * rings.clone().count()).div_ceil(job.schedule.cores());
        for search in searches {
            let end = rings.end.min(search.last_ring + 1);
            let start = elements + search.offset;
            let mut walk = |windows| self.giant.walk(job, &self.powers, Walk { start, offset: 0, windows, share });
            let (up, down) = (walk(rings.start..end)?, walk(1 - end..1 - rings.start.max(1))?);
            search.windows.reserve(2 * (end - rings.start) as usize);
            for (nearer, ring) in (rings.start..end).rev().enumerate() {
                search.windows.extend((ring > 0).then_some((-ring, down + nearer * WINDOW)));
                search.windows.push((ring, up + (ring - rings.start) as usize * WINDOW));
            }
        }
        Ok(job.run()?)
    }

    /// Probes each search up to its next match, and has the cores test it. Returns whether there were any.
    fn confirm_next_matches(
        &self,
        job: &mut Job,
        elements: Place,
        searches: &mut [&mut Search],
    ) -> Result<bool, Error> {
        let mut matches = Vec::with_capacity(searches.len());
        for (index, search) in searches.iter_mut().enumerate().filter(|(_, search)| search.result.is_none()) {
            let probes = self.probe(job, search, |found| matches.push((index, found)));
            job.count_probes(probes);
        }
        if matches.is_empty() {
            return Ok(false);
        }
        let mark = job.memory.mark();
        let quotients = job.memory.output(matches.len() * 2 * FP12)?;
        for (slot, &(index, found)) in matches.iter().enumerate() {
            self.divide(job, elements + searches[index].offset, found, quotients + slot * 2 * FP12)?;
        }
        job.run()?;
        let one = job.microcode.identity();
        let mut quotients = job.memory.read(quotients, matches.len() * 2 * FP12).chunks_exact(one.len());
        for &(index, found) in &matches {
            for (logarithm, quotient) in self.logarithms(found.step(), found.j).into_iter().zip(&mut quotients) {
                if logarithm.abs() <= searches[index].limit && equal(quotient, one).into() {
                    searches[index].result = Some(logarithm);
                }
            }
        }
        job.memory.release(mark);
        Ok(true)
    }

    /// Takes the element through the match's giant steps, and divides it by g^j and by g^-j.
    fn divide(
        &self,
        job: &mut Job,
        element: Place,
        Match { window, offset, j }: Match,
        quotients: Place,
    ) -> Result<(), Error> {
        let mut task = job.schedule.task();
        task.load(element, ELEMENT, FP12);
        self.powers.apply(&mut task, &mut job.memory, window * SPAN * self.giant.stride)?;
        let factors = self.powers.load_factors(&mut task, &mut job.memory, j.into())?;
        // The first step power is one.
        let power = if factors == 0 { STEP_POWERS } else { REST };
        task.repeat(factors.saturating_sub(1), Kernel::Multiply, [power, power + FP12, power]);
        let kernel = if offset < 0 { Kernel::MultiplyConjugate } else { Kernel::Multiply };
        task.run(kernel, [ELEMENT, STEP_POWERS + offset.unsigned_abs() as usize * FP12, ELEMENT]);
        task.run(Kernel::MultiplyConjugate, [ELEMENT, power, REST + FP12]);
        task.run(Kernel::Multiply, [ELEMENT, power, REST + 2 * FP12]);
        task.store(REST + FP12, quotients, 2 * FP12);
        Ok(())
    }

    /// Stops after the first step that suggests a logarithm within the limit. Returns the probes.
    // Out of line, its loop keeps the table in registers.
    #[inline(never)]
    fn probe(&self, job: &mut Job, search: &mut Search, mut suggest: impl FnMut(Match)) -> u64 {
        let (mut probes, mut matched, limit) = (0, false, search.limit);
        while let Some(&(window, place)) = search.windows.last() {
            let words = Window::new(job.microcode, job.memory.read(place, WINDOW));
            for slot in search.next_slot..WINDOW {
                probes += u64::from(self.table.lookup(words.fingerprint(slot), |j| {
                    let found = Match { window, offset: offset(slot), j };
                    if self.logarithms(found.step(), j).iter().any(|logarithm| logarithm.abs() <= limit) {
                        matched = true;
                        suggest(found);
                    }
                }));
                if matched {
                    search.next_slot = slot + 1;
                    return probes;
                }
            }
            search.windows.pop();
            search.next_slot = FIRST_SLOT;
        }
        probes
    }
}

impl Match {
    fn step(self) -> i64 {
        self.window * SPAN + self.offset
    }
}

impl Search {
    fn needs(&self, ring: i64) -> bool {
        self.result.is_none() && ring <= self.last_ring
    }
}
