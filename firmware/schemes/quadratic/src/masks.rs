//! Secret integers as masks for the cores, made without a branch or an address that depends on them.

use scotopic_check::CheckedPack;
use scotopic_check::words::MASK;
use scotopic_isa::with_limbs;
use subtle::BlackBox;

/// Fills a mask for each value. It chooses its term, with the value's sign, if the value's
/// magnitude has the bit that goes with it.
#[inline]
pub fn fill_masks(pack: &CheckedPack, masks: &mut [u64], bits: impl Iterator<Item = (i64, u32)>) {
    with_limbs!(pack.width, L => fill::<L>(pack.identity().as_chunks().0[0], masks.as_chunks_mut().0, bits));
}

#[inline]
fn fill<const L: usize>(one: [u64; L], masks: &mut [[u64; L]], bits: impl Iterator<Item = (i64, u32)>) {
    for (mask, (value, bit)) in masks.as_chunks_mut::<MASK>().0.iter_mut().zip(bits) {
        let (set, negative) = ((value.unsigned_abs() >> bit & 1).wrapping_neg(), (value >> 63) as u64);
        // A `subtle::Choice` is a byte, and widening two for each mask would slow a large key by a fiftieth.
        let (set, negative) = (BlackBox::new(set).get(), BlackBox::new(negative).get());
        *mask = [set & !negative, set & negative].map(|chosen| one.map(|limb| limb & chosen));
    }
}
