//! Weighted sums in constant time: one pass over every term for each bit of the weights' bound.
//! The weights reach the cores only as masks in data memory.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::CheckedPack;
use scotopic_check::words::MASK;
use scotopic_compute::{Memory, Place};
use scotopic_isa::{DATA_WORDS, Width};
use scotopic_protocol::KeyView;
use scotopic_protocol::limits::MAX_ENTRIES;

use super::group::Group;
use super::layout::{REST, TOTAL};
use crate::lists::run_all;
use crate::masks::fill_masks;
use crate::{Error, Task};

/// The most masks that a key keeps ready. Copying one is several times quicker than making it.
const READY_MASKS: usize = 4096;

/// All of F or P, zeros included.
pub struct Weights {
    /// The diagonal, each column of F in turn, or each row of P.
    pub values: Vec<i32>,
    /// Of the declared bound on their magnitudes.
    bits: u32,
    /// For a small key with the policy: the masks of all the weights, for each bit from the lowest.
    masks: Vec<u64>,
}

/// An array of elements, and the identity of their group.
#[derive(Clone, Copy)]
pub struct Terms {
    pub group: Group,
    pub elements: Place,
    pub identity: Place,
}

/// The elements that a core holds at once. The sum stands before them, so that each pass can start by
/// adding it to itself.
pub const fn capacity(group: Group) -> usize {
    (DATA_WORDS - REST) / (group.words() + MASK) - 1
}

impl Weights {
    pub fn of_matrix(values: Vec<i32>, bound: u32) -> Weights {
        Weights { values, bits: u32::BITS - bound.leading_zeros(), masks: Vec::new() }
    }

    pub fn bits(&self) -> usize {
        self.bits as usize
    }

    /// `None` if there are too many.
    pub fn new(pack: &CheckedPack, view: &KeyView, diagonal: bool) -> Option<Weights> {
        let n = view.n();
        let values: Vec<_> = match view.diagonal().or(view.dense()) {
            Some(stored) if diagonal == view.diagonal().is_some() => stored.iter().collect(),
            _ if !diagonal && n * n > MAX_ENTRIES => return None,
            // Only a key without the policy comes this way.
            _ => {
                let (stride, length) = if diagonal { (0, n) } else { (n, n * n) };
                let mut values = vec![0; length];
                for entry in view.entries() {
                    values[usize::from(entry.column) * stride + usize::from(entry.row)] = entry.weight;
                }
                values
            }
        };
        let bits = u32::BITS - view.weight_bound().unwrap_or(u32::MAX).leading_zeros();
        let count = Some(values.len() * bits as usize).filter(|&count| view.constant_time() && count <= READY_MASKS);
        let mut masks = vec![0; count.unwrap_or(0) * MASK * pack.width.limbs()];
        fill_masks(pack, &mut masks, (0..bits).flat_map(|bit| values.iter().map(move |&weight| (weight.into(), bit))));
        Some(Weights { values, bits, masks })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.values.as_slice()) + size_of_val(self.masks.as_slice())
    }

    /// Fills the masks for one bit of the weights from `first` on.
    fn fill(&self, pack: &CheckedPack, masks: &mut [u64], first: usize, bit: u32) {
        if self.masks.is_empty() {
            fill_masks(pack, masks, self.values[first..].iter().map(|&weight| (weight.into(), bit)));
        } else {
            let start = (bit as usize * self.values.len() + first) * MASK * pack.width.limbs();
            masks.copy_from_slice(&self.masks[start..][..masks.len()]);
        }
    }

    /// At most what the masks of all the weights take in the DMA window.
    pub fn staged_bytes(&self, width: Width) -> usize {
        2 * self.values.len() * self.bits as usize * MASK * width.bytes()
    }

    /// Adds the terms, times the weights in this range, to the core's total.
    pub fn apply(
        &self,
        range: Range<usize>,
        task: &mut Task,
        memory: &mut Memory,
        Terms { group, elements, identity }: Terms,
    ) -> Result<(), Error> {
        let (size, capacity, limbs) = (group.words(), capacity(group), task.microcode().width.limbs());
        for first in (0..range.len()).step_by(capacity) {
            let terms = 1 + capacity.min(range.len() - first);
            let (masks, pass) = (REST + terms * size, terms * MASK);
            let (staged, passes) = memory.input(self.bits as usize * pass)?;
            for (bit, masks) in (0..self.bits).rev().zip(passes.chunks_exact_mut(pass * limbs)) {
                let (doubling, weights) = masks.split_at_mut(MASK * limbs);
                doubling.copy_from_slice(&task.microcode().identity()[..MASK * limbs]);
                self.fill(task.microcode(), weights, range.start + first, bit);
            }
            task.load(identity, REST, size);
            task.load(elements + first * size, REST + size, (terms - 1) * size);
            let (passes, at_once) = (self.bits as usize, (DATA_WORDS - masks) / pass);
            let mut loops = Vec::with_capacity(passes + 1);
            for first in (0..passes).step_by(at_once) {
                let end = passes.min(first + at_once);
                task.load(staged + first * pass, masks, (end - first) * pass);
                loops.clear();
                loops.extend((first..end).map(|number| {
                    // The first pass has nothing to double.
                    let skip = usize::from(number == 0);
                    (
                        terms - skip,
                        group.masked_add(),
                        [masks + (number - first) * pass + skip * MASK, REST + skip * size, REST],
                    )
                }));
                loops.extend((end == passes).then_some((1, group.add(), [TOTAL, REST, TOTAL])));
                run_all(task, memory, &loops)?;
            }
        }
        Ok(())
    }
}
