//! Confirms secret matches on the cores, with a mask for each bit of a giant step and of an index.

use alloc::vec::Vec;

use scotopic_check::words::{FP12, MASK};
use scotopic_check::{FIRST_ARGUMENT, Kernel};
use scotopic_compute::Place;
use scotopic_isa::DATA_WORDS;
use subtle::{Choice, ConditionallySelectable};

use super::Solver;
use super::solver::equal;
use crate::lists::run_all;
use crate::masks::fill_masks;
use crate::{Error, Job, table};

/// An index and a giant step each have at most as many bits as the table.
const MOST_BITS: usize = 2 * table::MAX_BITS as usize;

/// A core's data memory: a power for each bit, the element, g^j, their two quotients, and the masks.
const BIT_POWERS: usize = FIRST_ARGUMENT;
const ELEMENT: usize = BIT_POWERS + MOST_BITS * FP12;
const POWER: usize = ELEMENT + FP12;
const QUOTIENTS: usize = POWER + FP12;
const MASKS: usize = QUOTIENTS + 2 * FP12;
const _: () = assert!(MASKS + MOST_BITS * MASK <= DATA_WORDS);

/// A secret result. Code that handles it must not branch on either field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Masked {
    /// Zero if it was not found.
    pub value: i64,
    pub found: bool,
}

pub struct Candidates {
    pub element: Place,
    pub bound: i64,
    /// Giant steps within the bound, each with an index of the table.
    pub matches: Vec<(i64, u32)>,
}

impl Solver {
    /// For each element, the logarithm that one of its matches gives.
    pub(super) fn confirm_masked(&self, job: &mut Job, all: &[Candidates]) -> Result<Vec<Masked>, Error> {
        let largest = all.iter().map(|candidates| candidates.bound).max().unwrap_or(0);
        let index_bits = self.table.bits();
        let step_bits = self.last_step(largest).max(1).ilog2() + 1;
        let (indices, steps) = (index_bits as usize, step_bits as usize);
        let one = job.microcode.identity();
        let powers = &self.bit_powers[..(indices + steps) * one.len()];
        job.schedule.broadcast(job.memory.stage(powers)?, BIT_POWERS, (indices + steps) * FP12);
        let identity = job.memory.stage(one)?;
        let loops = [
            (indices, Kernel::MaskedMultiply, [MASKS, BIT_POWERS, POWER]),
            (steps, Kernel::MaskedMultiply, [MASKS + indices * MASK, BIT_POWERS + indices * FP12, ELEMENT]),
            (1, Kernel::MultiplyConjugate, [ELEMENT, POWER, QUOTIENTS]),
            (1, Kernel::Multiply, [ELEMENT, POWER, QUOTIENTS + FP12]),
        ];

        let mut places = Vec::with_capacity(all.len());
        for Candidates { element, matches, .. } in all {
            let quotients = job.memory.output(matches.len() * 2 * FP12)?;
            for (slot, &(step, j)) in matches.iter().enumerate() {
                let (masks, limbs) = job.memory.input((indices + steps) * MASK)?;
                let (of_index, of_step) = limbs.split_at_mut(indices * MASK * job.microcode.width.limbs());
                fill_masks(job.microcode, of_index, (0..index_bits).map(|bit| (j.into(), bit)));
                fill_masks(job.microcode, of_step, (0..step_bits).map(|bit| (step, bit)));
                let mut task = job.schedule.task();
                task.load(*element, ELEMENT, FP12);
                task.load(identity, POWER, FP12);
                task.load(masks, MASKS, (indices + steps) * MASK);
                run_all(&mut task, &mut job.memory, &loops)?;
                task.store(QUOTIENTS, quotients + slot * 2 * FP12, 2 * FP12);
            }
            places.push(quotients);
        }
        job.run()?;

        let result = |(Candidates { bound, matches, .. }, place): (&Candidates, Place)| {
            // An index from a forged table may have more bits than the cores were given.
            let logarithms = matches.iter().flat_map(|&(step, j)| self.logarithms(step, j & ((1 << index_bits) - 1)));
            let quotients = job.memory.read(place, matches.len() * 2 * FP12).chunks_exact(one.len());
            logarithms.zip(quotients).fold(Masked::default(), |result, (logarithm, quotient)| {
                let right = equal(quotient, one) & Choice::from(u8::from(logarithm.abs() <= *bound));
                Masked {
                    value: i64::conditional_select(&result.value, &logarithm, right),
                    found: result.found | bool::from(right),
                }
            })
        };
        Ok(all.iter().zip(places).map(result).collect())
    }
}
