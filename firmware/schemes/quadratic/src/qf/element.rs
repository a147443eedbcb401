//! The two ends of a key's element of GT, which are the same in either timing.

use scotopic_check::Kernel;
use scotopic_check::words::{FP12, G1, LINE};
use scotopic_compute::Place;

use super::buckets::pieces;
use super::combination::{Combination, capacity};
use super::group::Group;
use super::input::{Input, Origin};
use super::layout::{REST, TOTAL};
use crate::{Error, Job};

/// Work is staged in batches of about this many Miller loops, so that the operation can pause between batches.
pub const BATCH_LOOPS: usize = 512;

/// What a key's element is the product of, beside its own Miller function.
pub enum Factors<'k> {
    /// The functions stand at this place, or else the core has them.
    Weighted(&'k Combination, Option<Place>),
    /// This many elements.
    Plain(usize, Place),
}

/// Stores the key's own Miller function, from its staged lines.
pub fn key_loop(job: &mut Job, input: &Input, lines: Place, element: Place) {
    let mut task = job.schedule.task();
    task.load(input.gamma, REST, G1);
    task.load(lines, REST + G1, job.microcode.lines * LINE);
    task.run(Kernel::KeyLoop, [REST, REST + G1, TOTAL]);
    task.store(TOTAL, element, FP12);
}

/// Multiplies the element by its factors, and takes its final exponentiation.
pub fn finish(job: &mut Job, input: &Input, factors: Factors, element: Place) -> Result<(), Error> {
    let one = if let Origin::Projection { one } = input.origin() { Some(one) } else { None };
    let mut task = job.schedule.task();
    task.load(one.unwrap_or(element), TOTAL, FP12);
    match factors {
        Factors::Weighted(combination, functions) => combination.apply(&mut task, &mut job.memory, functions)?,
        Factors::Plain(count, place) => {
            for piece in pieces(0..count, capacity(Group::Fp12)) {
                task.load(place + piece.start * FP12, REST, piece.len() * FP12);
                task.repeat(piece.len(), Kernel::Multiply, [TOTAL, REST, TOTAL]);
            }
        }
    }
    if one.is_some() {
        task.run(Kernel::Unscale, [REST, 0, TOTAL]);
        task.load(element, REST, FP12);
        task.run(Kernel::Multiply, [TOTAL, REST, TOTAL]);
    }
    task.run(Kernel::FinalExponentiation, [0, 0, TOTAL]);
    task.store(TOTAL, element, FP12);
    Ok(())
}
