//! Fingerprints of x, x s, x s^2 and so on, for a step s = g^stride, a window at a time.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::words::{self, FP12, WINDOW};
use scotopic_check::{Kernel, Pack};
use scotopic_compute::Place;
use scotopic_isa::DATA_WORDS;

use super::Powers;
use super::layout::{ELEMENT, REST, STEP_POWERS};
use crate::{Error, Job};

/// Steps in a window. Its centre comes twice.
pub const SPAN: i64 = WINDOW as i64 - 1;
/// Steps from a window's centre to its edge.
pub const RADIUS: i64 = SPAN / 2;
/// The most windows in one job. Probing them takes about 5 ms, after which a search can pause.
pub const JOB_WINDOWS: usize = 256;
const WINDOWS_AT_ONCE: usize = (DATA_WORDS - REST) / WINDOW;

/// Words 2k and 2k + 1 of a window are k and -k steps from its centre, so word zero is not needed.
pub const FIRST_SLOT: usize = 1;

#[inline]
pub const fn offset(slot: usize) -> i64 {
    let k = (slot / 2) as i64;
    if slot.is_multiple_of(2) { k } else { -k }
}

/// A window's words, from its lowest step to its highest.
pub const ASCENDING_SLOTS: [u8; SPAN as usize] = {
    let (mut slots, mut slot) = ([0; SPAN as usize], FIRST_SLOT);
    while slot < WINDOW {
        slots[(RADIUS + offset(slot)) as usize] = slot as u8;
        slot += 1;
    }
    slots
};

/// The words of one window.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    limbs: &'a [u64],
    word_limbs: usize,
}

impl<'a> Window<'a> {
    #[inline]
    pub fn new(pack: &Pack, limbs: &'a [u64]) -> Self {
        Window { limbs, word_limbs: pack.width.limbs() }
    }

    #[inline]
    pub fn split(pack: &Pack, limbs: &'a [u64]) -> impl Iterator<Item = Self> {
        limbs.chunks(WINDOW * pack.width.limbs()).map(|limbs| Window::new(pack, limbs))
    }

    #[inline]
    pub fn fingerprint(self, slot: usize) -> u64 {
        self.limbs[slot * self.word_limbs]
    }

    /// Each step's offset and fingerprint.
    #[inline]
    pub fn steps(self) -> impl Iterator<Item = (i64, u64)> {
        (FIRST_SLOT..WINDOW).map(move |slot| (offset(slot), self.fingerprint(slot)))
    }
}

/// The window that holds this step.
pub fn last_window(step: i64) -> i64 {
    (step + RADIUS) / SPAN
}

pub struct Steps {
    pub stride: i64,
    pub powers: Vec<u64>,
}

/// Consecutive windows. Window c is centred on `start` g^`offset` s^(c [`SPAN`]).
pub struct Walk {
    pub start: Place,
    pub offset: i64,
    pub windows: Range<i64>,
    /// The most windows for one task.
    pub share: usize,
}

impl Steps {
    pub fn compute(job: &mut Job, powers: &Powers, stride: i64) -> Result<Steps, Error> {
        let exponents: Vec<_> = (0..=RADIUS).chain([SPAN]).map(|steps| steps * stride).collect();
        Ok(Steps { stride, powers: powers.of(job, &exponents)? })
    }

    /// Must come before the first walk.
    pub fn load(&self, job: &mut Job) -> Result<(), Error> {
        let powers = job.memory.stage_public(&self.powers)?;
        job.broadcast_from(powers, STEP_POWERS, words::STEP_POWERS);
        Ok(())
    }

    /// Schedules a walk, and returns where its windows will be.
    pub fn walk(&self, job: &mut Job, powers: &Powers, walk: Walk) -> Result<Place, Error> {
        let count = walk.windows.clone().count();
        let output = job.memory.output(count * WINDOW)?;
        for first in (0..count).step_by(walk.share) {
            let end = count.min(first + walk.share);
            let mut task = job.schedule.task();
            task.load(walk.start, ELEMENT, FP12);
            let exponent = walk.offset + (walk.windows.start + first as i64) * SPAN * self.stride;
            powers.apply(&mut task, &mut job.memory, exponent)?;
            for window in (first..end).step_by(WINDOWS_AT_ONCE) {
                let size = WINDOWS_AT_ONCE.min(end - window);
                task.repeat(size, Kernel::Fingerprints, [ELEMENT, STEP_POWERS, REST]);
                task.store(REST, output + window * WINDOW, size * WINDOW);
            }
        }
        Ok(output)
    }
}
