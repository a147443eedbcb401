//! X to X^g, for an odd g. It permutes a polynomial's values, and takes each slot of them to another slot.

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

use scotopic_compute::Limbs;
use scotopic_isa::{LANE_BITS, LANES, Width};
use scotopic_ntt_kernels::SLOT;

pub struct Automorphism {
    degree: usize,
    exponent: usize,
    /// Where each slot goes.
    pub(crate) slots: Vec<usize>,
    /// For each slot, the offsets for `index` that put its words in their new order.
    pub(crate) offsets: Rc<Limbs>,
}

impl Automorphism {
    pub fn new(width: Width, degree: usize, exponent: usize) -> Automorphism {
        const IN_LIMB: usize = 64 / LANE_BITS;
        let (mut slots, mut offsets) = (vec![0; degree / SLOT], Limbs::zeroed(degree / LANES * width.limbs()));
        for to in 0..degree {
            let from = source(degree, exponent, to);
            let (word, lane) = ((from / SLOT * SLOT + to % SLOT) / LANES, to % LANES);
            slots[from / SLOT] = to / SLOT;
            offsets[word * width.limbs() + lane / IN_LIMB] |= ((from % SLOT) as u64) << (lane % IN_LIMB * LANE_BITS);
        }
        Automorphism { degree, exponent, slots, offsets: offsets.into() }
    }

    /// The values that it takes to these, for polynomials that stand back to back.
    pub fn undo(&self, width: Width, values: &[u64]) -> Limbs {
        let (limbs, mut result) = (width.limbs(), Limbs::zeroed(values.len()));
        for (index, value) in values.chunks_exact(limbs).enumerate() {
            let from = index - index % self.degree + source(self.degree, self.exponent, index % self.degree);
            result[from * limbs..][..limbs].copy_from_slice(value);
        }
        result
    }
}

/// The place of the value that goes to this place.
fn source(degree: usize, exponent: usize, place: usize) -> usize {
    let reversed = |index: usize| index.reverse_bits() >> (usize::BITS - degree.ilog2());
    reversed(((2 * reversed(place) + 1) * exponent) % (2 * degree) / 2)
}
