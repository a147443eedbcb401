//! Several signed mantissas in one plaintext, the first at its low end.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};

use crate::error::require;
use crate::{Error, PublicKey};

/// At 2048 bits each has 204: room for a float, its weight and a long sum.
pub const DEFAULT_SLOTS: usize = 10;
const LEAST_SLOT_BITS: u64 = 8;

/// So many slots of a plaintext. One slot is no packing.
#[derive(Clone, Copy)]
pub struct Packing<'a> {
    pub key: &'a PublicKey,
    pub slots: usize,
}

impl Packing<'_> {
    /// The slots together stay below N / 3.
    fn slot_bits(self) -> u64 {
        (self.key.n().bits() - 3) / self.slots as u64
    }

    pub fn check(self) -> Result<Self, Error> {
        let most = (self.key.n().bits() - 3) / LEAST_SLOT_BITS;
        require!((1..=most).contains(&(self.slots as u64)), "a ciphertext of this key packs 1 to {most} values");
        Ok(self)
    }

    /// The largest magnitude in a slot.
    pub fn largest(self) -> BigUint {
        if self.slots == 1 { self.key.largest() } else { (BigUint::one() << (self.slot_bits() - 1)) - 1u8 }
    }

    pub fn plaintexts(self, mantissas: &[BigInt]) -> Vec<BigUint> {
        let packed = |own: &[BigInt]| own.iter().rfold(BigInt::zero(), |sum, next| (sum << self.slot_bits()) + next);
        mantissas.chunks(self.slots).map(|own| self.key.residue(&packed(own))).collect()
    }

    /// So many mantissas. The last takes all that is left, so what has overflowed is above its bound.
    pub fn unpack(self, mut packed: BigInt, count: usize) -> Vec<BigInt> {
        let (bits, mut mantissas) = (self.slot_bits(), Vec::new());
        for _ in 1..count {
            let rest = (&packed + (BigInt::one() << (bits - 1))) >> bits;
            mantissas.push(packed - (&rest << bits));
            packed = rest;
        }
        mantissas.push(packed);
        mantissas
    }
}
