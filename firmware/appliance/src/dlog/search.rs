//! The variable-time search: giant steps outward from zero in both directions, to the first match.
//!
//! Ring r is the pair of windows r and -r. Each round computes more rings than the last, because a
//! fingerprint costs far less than the probe that may never need it.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::words::{FP12, WINDOW};

use super::layout::ELEMENT;
use super::solver::equal;
use super::steps::{JOB_WINDOWS, SPAN, Walk, last_window, offsets};
use super::{Powers, Solver};
use crate::Error;
use crate::fabric::Fabric;
use crate::job::{Job, Place};

/// How many times more rings a round takes than all those before it.
const GROWTH: i64 = 4;

/// The search for one logarithm.
struct Search {
    element: Place,
    /// The largest magnitude to accept, and the farthest giant step that can find it.
    limit: i64,
    last_step: i64,
    /// This round's windows that are still to be probed, nearest last.
    windows: Vec<(i64, Place)>,
    /// Steps of the nearest one that have been probed.
    probed: usize,
    result: Option<i64>,
}

impl Solver {
    /// The logarithm of each element of an array, if its magnitude is within the element's bound
    /// and the table's reach.
    pub fn search<F: Fabric>(
        &self,
        job: &mut Job<F>,
        powers: &Powers,
        elements: Place,
        bounds: impl Iterator<Item = u64>,
    ) -> Result<Vec<Option<i64>>, Error> {
        let search = |(index, bound): (usize, u64)| {
            let limit = bound.min(self.table.reach()) as i64;
            let last_step = self.last_step(limit);
            Search { element: elements + index * FP12, limit, last_step, windows: Vec::new(), probed: 0, result: None }
        };
        let mut searches: Vec<_> = bounds.enumerate().map(search).collect();
        self.giant.load(job)?;
        let mut first_ring = 0;
        loop {
            let mut open: Vec<_> = searches.iter_mut().filter(|search| search.needs(first_ring)).collect();
            if open.is_empty() {
                return Ok(searches.iter().map(|search| search.result).collect());
            }
            let count = (GROWTH * first_ring).min((JOB_WINDOWS / 2 / open.len()) as i64).max(1);
            let mark = job.memory.mark();
            self.take_steps(job, powers, &mut open, first_ring..first_ring + count)?;
            while self.confirm_next_matches(job, powers, &mut open)? {}
            job.memory.release(mark);
            first_ring += count;
        }
    }

    fn take_steps<F: Fabric>(
        &self,
        job: &mut Job<F>,
        powers: &Powers,
        searches: &mut [&mut Search],
        rings: Range<i64>,
    ) -> Result<(), Error> {
        let share = (2 * searches.len() * rings.clone().count()).div_ceil(job.schedule.cores());
        for search in searches {
            let end = rings.end.min(search.last_ring() + 1);
            let mut walk =
                |windows| self.giant.walk(job, powers, Walk { start: search.element, offset: 0, windows, share });
            let (up, down) = (walk(rings.start..end)?, walk(1 - end..1 - rings.start.max(1))?);
            for (nearer, ring) in (rings.start..end).rev().enumerate() {
                search.windows.extend((ring > 0).then_some((-ring, down + nearer * WINDOW)));
                search.windows.push((ring, up + (ring - rings.start) as usize * WINDOW));
            }
        }
        job.run()
    }

    /// Probes each search up to its next match, and has the cores test the logarithms that it
    /// suggests. Returns whether there were any.
    fn confirm_next_matches<F: Fabric>(
        &self,
        job: &mut Job<F>,
        powers: &Powers,
        searches: &mut [&mut Search],
    ) -> Result<bool, Error> {
        let mut candidates = Vec::with_capacity(2 * searches.len());
        for (index, search) in searches.iter_mut().enumerate().filter(|(_, search)| search.result.is_none()) {
            let probes = self.probe(job, search, |logarithm| candidates.push((index, logarithm)));
            job.count_probes(probes);
        }
        if candidates.is_empty() {
            return Ok(false);
        }
        let mark = job.memory.mark();
        let quotients = job.memory.output(candidates.len() * FP12)?;
        for (slot, &(index, logarithm)) in candidates.iter().enumerate() {
            let mut task = job.schedule.task();
            task.load(searches[index].element, ELEMENT, FP12);
            powers.apply(&mut task, &mut job.memory, -logarithm)?;
            task.store(ELEMENT, quotients + slot * FP12, FP12);
        }
        job.run()?;
        let one = job.identity();
        let quotients = job.memory.read(quotients, candidates.len() * FP12).as_chunks().0;
        for (&(index, logarithm), _) in candidates.iter().zip(quotients).filter(|(_, quotient)| equal(quotient, &one)) {
            searches[index].result = Some(logarithm);
        }
        job.memory.release(mark);
        Ok(true)
    }

    /// Stops after the first step that suggests a logarithm within the limit. Returns the probes.
    fn probe<F: Fabric>(&self, job: &mut Job<F>, search: &mut Search, mut suggest: impl FnMut(i64)) -> u64 {
        let (mut probes, mut matched) = (0, false);
        while let Some(&(number, place)) = search.windows.last() {
            for (offset, fingerprint) in offsets(job.memory.read(place, WINDOW)).skip(search.probed) {
                search.probed += 1;
                let step = number * SPAN + offset;
                if step.abs() > search.last_step {
                    continue;
                }
                probes += u64::from(self.table.lookup(fingerprint, |j| {
                    let logarithms = self.logarithms(step, j);
                    for &logarithm in logarithms.iter().filter(|logarithm| logarithm.abs() <= search.limit) {
                        matched = true;
                        suggest(logarithm);
                    }
                }));
                if matched {
                    return probes;
                }
            }
            search.windows.pop();
            search.probed = 0;
        }
        probes
    }
}

impl Search {
    fn last_ring(&self) -> i64 {
        last_window(self.last_step)
    }

    fn needs(&self, ring: i64) -> bool {
        self.result.is_none() && ring <= self.last_ring()
    }
}
