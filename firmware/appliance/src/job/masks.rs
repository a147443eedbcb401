//! Secret integers as masks for the cores, made without a branch or an address that depends on them.

use core::hint::black_box;

use scotopic_check::Pack;
use scotopic_check::words::MASK;

use super::{Memory, Place};
use crate::Error;
use crate::fabric::Fabric;

impl<F: Fabric> Memory<'_, F> {
    /// For each value and bit: a mask that chooses its term, with the value's sign, if the value's
    /// magnitude has that bit.
    pub fn stage_masks(
        &mut self,
        pack: &Pack,
        bits: impl ExactSizeIterator<Item = (i64, u32)>,
    ) -> Result<Place, Error> {
        let one = pack.constants[Pack::ONE];
        // A compiler that knew this for one could turn the masks below back into branches.
        let low_bit = black_box(1);
        self.stage_with(bits.len() * MASK, |words| {
            for (mask, (value, bit)) in words.as_chunks_mut::<MASK>().0.iter_mut().zip(bits) {
                // A compiler that saw the same sign for every bit would branch on it before the loop.
                let value = black_box(value);
                let negative = black_box((value >> 63) as u64);
                let set = (value.unsigned_abs() >> bit & low_bit).wrapping_neg();
                *mask = [set & !negative, set & negative].map(|chosen| one.map(|limb| limb & chosen));
            }
            Ok(())
        })
    }
}
