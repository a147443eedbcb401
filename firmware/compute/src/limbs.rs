//! Little-endian integers of 64-bit limbs, as the cores' words are. Nothing here does arithmetic.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use scotopic_store::wipe;

/// Words as their limbs. They are wiped when dropped, and never move.
#[derive(Clone, Default)]
pub struct Limbs(Vec<u64>);

impl Limbs {
    pub fn zeroed(length: usize) -> Limbs {
        Limbs(vec![0; length])
    }

    /// None yet, with room for this many.
    pub fn with_room(room: usize) -> Limbs {
        Limbs(Vec::with_capacity(room))
    }

    pub fn room(&self) -> usize {
        self.0.capacity() - self.0.len()
    }

    /// Appends zeros, for which there must be room, and returns them.
    #[inline]
    pub fn grow(&mut self, length: usize) -> &mut [u64] {
        debug_assert!(length <= self.room());
        let start = self.0.len();
        self.0.resize(start + length, 0);
        &mut self.0[start..]
    }

    /// There must be room for them.
    #[inline]
    pub fn append(&mut self, limbs: &[u64]) {
        debug_assert!(limbs.len() <= self.room());
        self.0.extend_from_slice(limbs);
    }
}

impl From<&[u64]> for Limbs {
    fn from(limbs: &[u64]) -> Limbs {
        Limbs(limbs.into())
    }
}

impl Deref for Limbs {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl DerefMut for Limbs {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}

impl Drop for Limbs {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}

/// In bits. For public values.
#[inline]
pub fn length(limbs: &[u64]) -> usize {
    let top = limbs.iter().rposition(|&limb| limb != 0);
    top.map_or(0, |top| 64 * top + limbs[top].ilog2() as usize + 1)
}

/// Writes as many whole limbs as both have.
#[inline]
pub fn write(bytes: &mut [u8], limbs: &[u64]) {
    bytes.as_chunks_mut().0.iter_mut().zip(limbs).for_each(|(bytes, limb)| *bytes = limb.to_le_bytes());
}

/// Appends exactly `length` bytes, with zeros beyond the last limb.
#[inline]
pub fn append(bytes: &mut Vec<u8>, limbs: &[u64], length: usize) {
    let start = bytes.len();
    bytes.resize(start + length.next_multiple_of(8), 0);
    write(&mut bytes[start..], limbs);
    bytes.truncate(start + length);
}

#[test]
fn limbs_become_bytes_of_any_length() {
    let (limbs, mut bytes) = ([0x0807_0605_0403_0201, 0x0a09], vec![0xff]);
    append(&mut bytes, &limbs, 9);
    append(&mut bytes, &limbs[1..], 11);
    assert_eq!(bytes, [0xff, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!([&limbs[..], &[0, 0], &[1, 0], &[]].map(length), [76, 0, 1, 0]);
}
