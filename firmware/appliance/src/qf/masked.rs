//! Weighted sums in constant time: one pass over every term for each bit of the weights' bound.
//! The weights reach the cores only as masks in data memory.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::words::MASK;
use scotopic_isa::{DATA_WORDS, Word};
use scotopic_protocol::KeyView;
use scotopic_protocol::limits::MAX_ENTRIES;

use super::group::Group;
use super::layout::{REST, TOTAL};
use crate::Error;
use crate::fabric::Fabric;
use crate::job::{Memory, Place, Task};

/// All of F, zeros included.
pub struct Weights {
    /// The diagonal, or each column in turn.
    pub values: Vec<i32>,
    /// Of the declared bound on their magnitudes.
    bits: u32,
}

/// An array of elements, and the identity of their group.
#[derive(Clone, Copy)]
pub struct Terms {
    pub group: Group,
    pub elements: Place,
    pub identity: Place,
}

impl Weights {
    /// `None` if there are too many.
    pub fn new(view: &KeyView, diagonal: bool) -> Option<Weights> {
        let n = view.n();
        let values = match view.diagonal().or(view.dense()) {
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
        Some(Weights { values, bits: u32::BITS - view.weight_bound().unwrap_or(u32::MAX).leading_zeros() })
    }

    /// What the masks of all the weights take in the DMA window.
    pub fn staged_bytes(&self) -> usize {
        self.values.len() * self.bits as usize * MASK * size_of::<Word>()
    }

    /// Adds the terms, times the weights in this range, to the core's total.
    pub fn apply<F: Fabric>(
        &self,
        range: core::ops::Range<usize>,
        task: &mut Task,
        memory: &mut Memory<F>,
        Terms { group, elements, identity }: Terms,
    ) -> Result<(), Error> {
        let size = group.words();
        let (sum, first_element) = (REST, REST + size);
        let capacity = (DATA_WORDS - first_element) / (size + MASK);
        let masks = first_element + capacity * size;
        for (first, weights) in (0..).step_by(capacity).zip(self.values[range].chunks(capacity)) {
            task.load(identity, sum, size);
            task.load(elements + first * size, first_element, weights.len() * size);
            for bit in (0..self.bits).rev() {
                let staged = memory.stage_masks(task.pack(), weights.iter().map(|&weight| (weight.into(), bit)))?;
                task.load(staged, masks, weights.len() * MASK);
                task.repeat(weights.len(), group.masked_add(), [masks, first_element, sum]);
                task.repeat(usize::from(bit > 0), group.add(), [sum; 3]);
            }
            task.run(group.add(), [TOTAL, sum, TOTAL]);
        }
        Ok(())
    }
}
