//! Confirms secret matches on the cores, with one product for each bit of a giant step and of an index.
//!
//! Each factor is one or a power, as `index` chooses.

use alloc::vec::Vec;

use scotopic_check::words::FP12;
use scotopic_check::{CheckedPack, FIRST_ARGUMENT, Kernel};
use scotopic_compute::Place;
use scotopic_isa::{DATA_WORDS, Index, LANE_BITS, LANES, Operand};
use subtle::{Choice, ConditionallySelectable};

use super::Solver;
use super::solver::equal;
use crate::lists::List;
use crate::{Error, Job, table};

/// Where the powers that a sweep uses are staged.
#[derive(Clone, Copy)]
pub struct Room {
    pub(super) steps: Place,
    pub(super) bit_powers: Place,
    /// Of an index and a giant step together.
    pub(super) bits: usize,
}

/// An index has at most as many bits as the table, and a giant step one more.
const MOST_BITS: usize = 2 * table::MAX_BITS as usize + 1;

/// A core's data memory: one and a power for each bit, the element, g^j, their two quotients, and the offsets.
const ONE: usize = FIRST_ARGUMENT;
const ELEMENT: usize = ONE + (1 + MOST_BITS) * FP12;
const POWER: usize = ELEMENT + FP12;
const QUOTIENTS: usize = POWER + FP12;
const OFFSETS: usize = QUOTIENTS + 2 * FP12;
const _: () = assert!(OFFSETS + MOST_BITS.div_ceil(LANES) <= DATA_WORDS);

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
    pub(super) fn confirm_masked(&self, job: &mut Job, room: Room, all: &[Candidates]) -> Result<Vec<Masked>, Error> {
        let (index_bits, bits) = (self.table.bits(), room.bits);
        // Adding 2^`bias` makes every giant step positive.
        let (indices, bias) = (index_bits as usize, bits as u32 - index_bits - 1);
        let (pack, one) = (job.microcode, job.microcode.identity());
        job.schedule.broadcast(room.bit_powers, ONE, (1 + bits) * FP12);
        let list = quotients(pack, indices, bits).stage(&mut job.memory)?;
        let words = bits.div_ceil(LANES);

        let mut places = Vec::with_capacity(all.len());
        for Candidates { element, matches, .. } in all {
            let quotients = job.memory.output(matches.len() * 2 * FP12)?;
            for (slot, &(step, j)) in matches.iter().enumerate() {
                let secret = ((step + (1 << bias)) as u64) << index_bits | u64::from(j) & ((1 << index_bits) - 1);
                let (offsets, limbs) = job.memory.zeroed(words)?;
                for bit in 0..bits {
                    let (limb, shift) =
                        (bit / LANES * pack.width.limbs() + bit % LANES * LANE_BITS / 64, bit * LANE_BITS % 64);
                    limbs[limb] |= ((secret >> bit & 1) * ((1 + bit) * FP12) as u64) << shift;
                }
                let mut task = job.schedule.task();
                task.load(*element, ELEMENT, FP12);
                task.load(offsets, OFFSETS, words);
                list.run(&mut task);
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

/// Takes the element through the giant steps, and divides it by g^j and by g^-j. The first `indices` bits are j's.
fn quotients(pack: &CheckedPack, indices: usize, bits: usize) -> List {
    let mut list = List::of(pack, [(Kernel::MultiplyConjugate, [ELEMENT, ONE + bits * FP12, ELEMENT])]);
    for bit in 0..bits {
        list.index(Index {
            a: Operand::at(OFFSETS + bit / LANES),
            lane: (bit % LANES) as u8,
            bases: [false, true, false],
        });
        let product = if bit < indices { POWER } else { ELEMENT };
        list.call(pack, (Kernel::Multiply, [if bit == 0 { ONE } else { product }, ONE, product]));
    }
    list.index(Index { a: Operand::at(OFFSETS), lane: 0, bases: [false; 3] });
    list.call(pack, (Kernel::MultiplyConjugate, [ELEMENT, POWER, QUOTIENTS]));
    list.call(pack, (Kernel::Multiply, [ELEMENT, POWER, QUOTIENTS + FP12]));
    list
}
