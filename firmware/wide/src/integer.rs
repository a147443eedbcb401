//! Little-endian integers as files and the cores hold them, and their comparison.

use subtle::{Choice, ConstantTimeEq};

/// Limbs, or bytes that make whole limbs.
pub trait Integer {
    fn limbs(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator;

    /// Leaves alone the limbs that it lacks, and drops those that have no room.
    #[inline]
    fn copy_to(&self, limbs: &mut [u64]) {
        limbs.iter_mut().zip(self.limbs()).for_each(|(to, limb)| *to = limb);
    }
}

impl Integer for [u64] {
    #[inline]
    fn limbs(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
        self.iter().copied()
    }
}

impl Integer for [u8] {
    #[inline]
    fn limbs(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
        self.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes))
    }
}

fn pairs(a: &(impl Integer + ?Sized), b: &(impl Integer + ?Sized)) -> impl Iterator<Item = (u64, u64)> {
    let (mut a, mut b) = (a.limbs(), b.limbs());
    (0..a.len().max(b.len())).map(move |_| (a.next().unwrap_or(0), b.next().unwrap_or(0)))
}

/// In constant time.
pub fn is_below(a: &(impl Integer + ?Sized), b: &(impl Integer + ?Sized)) -> bool {
    // subtle compares only single words, and the chain of borrows is one instruction a limb.
    Choice::from(u8::from(pairs(a, b).fold(false, |borrow, (a, b)| a.borrowing_sub(b, borrow).1))).into()
}

/// In constant time.
pub fn are_equal(a: &(impl Integer + ?Sized), b: &(impl Integer + ?Sized)) -> bool {
    pairs(a, b).fold(0, |difference, (a, b)| difference | (a ^ b)).ct_eq(&0).into()
}

/// Divides by 2^`bits`, for 1 to 63 bits.
pub fn shift_down(limbs: &mut [u64], bits: u32) {
    limbs.iter_mut().rev().fold(0, |above, limb| core::mem::replace(limb, *limb >> bits | above << (64 - bits)));
}
