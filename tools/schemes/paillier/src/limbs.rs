//! Integers in limbs that are a little short of a word, so that a column of their products needs no carries.

/// A column of products of such limbs fits 128 bits, for Paillier keys of up to 5,000 bits.
pub const LIMB_BITS: usize = 60;
pub const MASK: u64 = (1 << LIMB_BITS) - 1;

/// Bytes and limbs both go from the lowest up.
pub fn from_bytes(bytes: &[u8], count: usize) -> Vec<u64> {
    let word = |first: usize| match bytes.get(first..).and_then(<[u8]>::first_chunk) {
        Some(&whole) => whole,
        None => std::array::from_fn(|i| bytes.get(first + i).copied().unwrap_or(0)),
    };
    (0..count).map(|index| index * LIMB_BITS).map(|bit| u64::from_le_bytes(word(bit / 8)) >> (bit % 8) & MASK).collect()
}

pub fn to_bytes(limbs: impl ExactSizeIterator<Item = u64>) -> Vec<u8> {
    let mut bytes = vec![0; 8 * limbs.len() + 8];
    for (bit, limb) in (0..).step_by(LIMB_BITS).zip(limbs) {
        let word = limb << (bit % 8) | u64::from(bytes[bit / 8]);
        bytes[bit / 8..][..8].copy_from_slice(&word.to_le_bytes());
    }
    bytes
}

#[inline(always)]
pub fn wide(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}
