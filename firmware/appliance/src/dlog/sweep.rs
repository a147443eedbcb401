//! The constant-time search: every giant step within the bound, two probes for each, and a fixed
//! number of confirmations.
//!
//! No branch here depends on a fingerprint. The addresses of probes and of the next free place in a
//! [`Shortlist`] do, and the request's deadline hides their time.

use alloc::vec;
use alloc::vec::Vec;
use core::hint::select_unpredictable;

use scotopic_check::words::{FP12, MASK, WINDOW};
use scotopic_check::{FIRST_ARGUMENT, Kernel};
use scotopic_isa::DATA_WORDS;
use scotopic_protocol::limits::MAX_RESULT_BOUND;

use super::solver::equal;
use super::steps::{JOB_WINDOWS, SPAN, Walk, last_window, offsets};
use super::{Powers, Solver};
use crate::Error;
use crate::fabric::Fabric;
use crate::job::{Job, Place};
use crate::table::CANDIDATES;

/// The chance that false matches crowd the true one out of a shortlist, so that it is not found.
const MISS_CHANCE: f64 = 1.0 / (1u64 << 32) as f64;
const MAX_SHORTLIST: usize = 64;
const MAX_BITS: usize = MAX_RESULT_BOUND.ilog2() as usize + 1;

/// A core's data memory during confirmation: g^(2^k) for each bit, the element, and the masks.
const BIT_POWERS: usize = FIRST_ARGUMENT;
const ELEMENT: usize = BIT_POWERS + MAX_BITS * FP12;
const MASKS: usize = ELEMENT + FP12;
const _: () = assert!(MASKS + MAX_BITS * MASK <= DATA_WORDS);

/// A secret result. Code that handles it must not branch on either field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Masked {
    /// Zero if it was not found.
    pub value: i64,
    pub found: bool,
}

/// The first few offers that matched, among other values.
struct Shortlist<T> {
    /// The last place takes what does not fit.
    places: Vec<T>,
    next: usize,
}

impl<T: Copy + Default> Shortlist<T> {
    fn new(length: usize) -> Self {
        Shortlist { places: vec![T::default(); length + 1], next: 0 }
    }

    #[inline]
    fn offer(&mut self, value: T, matched: bool) {
        self.places[self.next] = value;
        self.next += usize::from(matched & (self.next + 1 < self.places.len()));
    }

    fn values(&self) -> &[T] {
        &self.places[..self.places.len() - 1]
    }
}

struct Sweep {
    element: Place,
    bound: i64,
    last_step: i64,
    /// Steps, with their fingerprints.
    hits: Shortlist<(i64, u64)>,
}

impl Solver {
    /// Refuses a bound that a sweep cannot cover.
    pub fn check_sweep(&self, key: usize, bound: u64) -> Result<(), Error> {
        self.check_reach(key, bound)?;
        let length = self.shortlist_length(self.last_step(bound as i64));
        if length <= MAX_SHORTLIST { Ok(()) } else { Err(Error::FingerprintsTooShort { key }) }
    }

    /// With m false matches expected, there are k or more with a chance of at most m^k / k!.
    fn shortlist_length(&self, last_step: i64) -> usize {
        let expected = (2 * last_step + 1) as f64 * CANDIDATES as f64 / (1u64 << self.table.fingerprint_bits()) as f64;
        let chances = (1..=MAX_SHORTLIST).scan(1.0, |chance, k| {
            *chance *= expected / k as f64;
            Some(*chance)
        });
        1 + chances.take_while(|&chance| chance > MISS_CHANCE).count()
    }

    /// The logarithm of each element of an array, if it is within that element's bound.
    pub fn sweep<F: Fabric>(
        &self,
        job: &mut Job<F>,
        powers: &Powers,
        elements: Place,
        bounds: &[u64],
    ) -> Result<Vec<Masked>, Error> {
        let sweep = |(index, &bound): (usize, &u64)| {
            let (bound, last_step) = (bound as i64, self.last_step(bound as i64));
            Sweep {
                element: elements + index * FP12,
                bound,
                last_step,
                hits: Shortlist::new(self.shortlist_length(last_step)),
            }
        };
        let mut sweeps: Vec<_> = bounds.iter().enumerate().map(sweep).collect();
        self.giant.load(job)?;
        let last = sweeps.iter().map(|sweep| last_window(sweep.last_step)).max().unwrap_or(0);
        let per_job = JOB_WINDOWS / sweeps.len();
        for first in (-last..=last).step_by(per_job) {
            self.take_all_steps(job, powers, &mut sweeps, first, (last + 1).min(first + per_job as i64))?;
        }
        let candidates: Vec<_> = sweeps.iter().map(|sweep| self.candidates(job, sweep)).collect();
        confirm(job, powers, &sweeps, &candidates)
    }

    fn take_all_steps<F: Fabric>(
        &self,
        job: &mut Job<F>,
        powers: &Powers,
        sweeps: &mut [Sweep],
        first: i64,
        end: i64,
    ) -> Result<(), Error> {
        let mark = job.memory.mark();
        let share = (sweeps.len() * (end - first) as usize).div_ceil(job.schedule.cores());
        let mut walks = Vec::with_capacity(sweeps.len());
        for sweep in sweeps.iter() {
            let windows = first.max(-last_window(sweep.last_step))..end.min(last_window(sweep.last_step) + 1);
            let walk = Walk { start: sweep.element, offset: 0, windows: windows.clone(), share };
            walks.push((windows, self.giant.walk(job, powers, walk)?));
        }
        job.run()?;
        for (sweep, (windows, place)) in sweeps.iter_mut().zip(walks) {
            let words = job.memory.read(place, windows.clone().count() * WINDOW);
            let mut steps = 0;
            for (number, window) in windows.zip(words.as_chunks::<WINDOW>().0) {
                for (offset, fingerprint) in offsets(window) {
                    let step = number * SPAN + offset;
                    if step.abs() <= sweep.last_step {
                        sweep.hits.offer((step, fingerprint), self.table.may_hold(fingerprint));
                        steps += 1;
                    }
                }
            }
            job.count_probes(2 * steps);
        }
        job.memory.release(mark);
        Ok(())
    }

    /// Looks the hits up again, entry by entry.
    fn candidates<F: Fabric>(&self, job: &mut Job<F>, sweep: &Sweep) -> Vec<i64> {
        let hits = sweep.hits.values();
        let mut matches = Shortlist::new(hits.len());
        for &(step, fingerprint) in hits {
            self.table.for_each_candidate(fingerprint, |index, matched| matches.offer((step, index), matched));
        }
        job.count_probes(2 * hits.len() as u64);
        matches.values().iter().flat_map(|&(step, index)| self.logarithms(step, index)).collect()
    }
}

/// Divides each element by g^candidate, a bit at a time, and keeps the candidate that leaves one.
fn confirm<F: Fabric>(
    job: &mut Job<F>,
    powers: &Powers,
    sweeps: &[Sweep],
    candidates: &[Vec<i64>],
) -> Result<Vec<Masked>, Error> {
    let bits = |sweep: &Sweep| i64::BITS - sweep.bound.max(1).leading_zeros();
    let most_bits = sweeps.iter().map(bits).max().unwrap_or(1) as usize;
    let bit_powers = job.memory.stage_with(most_bits * FP12, |words| {
        words.as_chunks_mut().0.iter_mut().enumerate().for_each(|(bit, power)| *power = *powers.of_bit(bit));
        Ok(())
    })?;
    job.schedule.broadcast(bit_powers, BIT_POWERS, most_bits * FP12);

    let mut places = Vec::with_capacity(sweeps.len());
    for (sweep, candidates) in sweeps.iter().zip(candidates) {
        let quotients = job.memory.output(candidates.len() * FP12)?;
        for (slot, &candidate) in candidates.iter().enumerate() {
            let masks = job.memory.stage_masks(job.pack, (0..bits(sweep)).map(|bit| (-candidate, bit)))?;
            let mut task = job.schedule.task();
            task.load(sweep.element, ELEMENT, FP12);
            task.load(masks, MASKS, bits(sweep) as usize * MASK);
            task.repeat(bits(sweep) as usize, Kernel::MaskedMultiply, [MASKS, BIT_POWERS, ELEMENT]);
            task.store(ELEMENT, quotients + slot * FP12, FP12);
        }
        places.push(quotients);
    }
    job.run()?;

    let one = job.identity();
    let result = |((sweep, candidates), place): ((&Sweep, &Vec<i64>), Place)| {
        let quotients = job.memory.read(place, candidates.len() * FP12).as_chunks::<FP12>().0;
        candidates.iter().zip(quotients).fold(Masked::default(), |result, (&candidate, quotient)| {
            // A candidate beyond the bound lost its high bits above, so its quotient proves nothing.
            let right = equal(quotient, &one) & (candidate.abs() <= sweep.bound);
            Masked { value: select_unpredictable(right, candidate, result.value), found: result.found | right }
        })
    };
    Ok(sweeps.iter().zip(candidates).zip(places).map(result).collect())
}
