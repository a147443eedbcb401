//! One product of many integers' powers, with short public exponents.
//!
//! The integers join a running product from the largest exponent down. Wherever the exponent drops, the
//! total takes that product to the power of the drop, so each integer costs about one multiplication.

use alloc::vec::Vec;
use core::cmp::Reverse;

use scotopic_compute::{Cores, Error, SLICE_CYCLES};
use scotopic_ring_kernels::Kernel;

use crate::integer::Integer;
use crate::{Array, Ring, Work};

/// Multiplications for an integer that a slice allows for.
const ALLOWANCE: usize = 12;

/// Exponents with their indices, from the largest down.
pub struct Weights(Vec<(u32, u32)>);

impl Weights {
    pub fn new(weights: impl Iterator<Item = u32>) -> Weights {
        let mut weights: Vec<_> = weights.zip(0..).collect();
        weights.sort_unstable_by_key(|&weight| Reverse(weight));
        Weights(weights)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

impl Ring {
    /// Two elements: the product of the integers' powers, and the product of the integers. Each fits an element.
    pub async fn weighted_product<'a>(
        &self,
        cores: &Cores,
        weights: &Weights,
        integer: impl Fn(usize) -> &'a [u8],
    ) -> Result<Array, Error> {
        let (words, [total, running, power, first]) = (self.words(), self.slots());
        let most = (SLICE_CYCLES as usize / (ALLOWANCE * self.cycles(Kernel::Multiply))).max(1);
        let in_task = weights.0.len().div_ceil(cores.geometry().cores).min(most);
        let (tasks, resident) = (weights.0.len().div_ceil(in_task), self.room(3) / words);
        self.reserve(cores, in_task * cores.geometry().cores + 4 * tasks)?;

        let parts = self.map(cores, tasks, 2 * words, |work, task| {
            let own = &weights.0[task * in_task..weights.0.len().min((task + 1) * in_task)];
            let mut level = own[0].0;
            [total, running].into_iter().for_each(|product| work.copy(self.shape.one(), product));
            for some in own.chunks(resident) {
                work.fill(first, some.len() * words, |limbs| {
                    let places = limbs.chunks_exact_mut(self.limbs(words));
                    places.zip(some).for_each(|(limbs, &(_, index))| integer(index as usize).copy_to(limbs));
                });
                for (address, &(weight, _)) in (first..).step_by(words).zip(some) {
                    work.run(Kernel::Import, [address; 3]);
                    raise_into(work, running, level - weight, power, total);
                    work.multiply(running, address, running);
                    level = weight;
                }
            }
            raise_into(work, running, level, power, total);
            work.store(total, 2 * words);
        });
        let parts = parts.await?.regroup(self.limbs(words), 2 * tasks);
        let sorted = Array::of(parts.iter().step_by(2).chain(parts.iter().skip(1).step_by(2)));
        self.products(cores, &sorted, tasks).await
    }
}

/// Multiplies the total by a power of the base.
#[inline]
fn raise_into(work: &mut Work, base: usize, exponent: u32, spare: usize, total: usize) {
    let Some(top) = exponent.checked_ilog2() else { return };
    let mut power = base;
    for bit in (0..top).rev() {
        work.run(Kernel::Square, [power, power, spare]);
        power = spare;
        work.repeat((exponent >> bit & 1) as usize, Kernel::Multiply, [power, base, power]);
    }
    work.multiply(total, power, total);
}
