//! The long part of each element of a CNT key, from the key's seed. The cores generate the same.

use ark_ff::{Field, Fp256, MontBackend, MontConfig, PrimeField};
use num_bigint::BigUint;
use scotopic_integers::Group;
use scotopic_integers::encrypt::{Seed, derive};

/// 2^256 - 189.
#[derive(MontConfig)]
#[modulus = "115792089237316195423570985008687907853269984665640564039457584007913129639747"]
#[generator = "2"]
struct Config;
type Digit = Fp256<MontBackend<Config, 4>>;

const DISCARDED: usize = 16;
const SEGMENT_DIGITS: usize = 108;

pub fn row(group: &Group, seed: &[u8], index: usize) -> BigUint {
    let derive = |purpose, index| Digit::from_le_bytes_mod_order(&derive(seed, purpose, index));
    let (constant, scale) = (derive(Seed::Row, index), Digit::ONE / Digit::from(2u8).pow([263]));
    let segment = |number| {
        let step = |digit: &Digit| Some((digit.square() + constant) * scale);
        std::iter::successors(Some(derive(Seed::Segment, number)), step).skip(1 + DISCARDED).take(SEGMENT_DIGITS)
    };
    let limbs = (0..).flat_map(segment).take(group.row_bits() / 256).flat_map(|digit| digit.into_bigint().0);
    BigUint::new(limbs.flat_map(|limb| [limb as u32, (limb >> 32) as u32]).collect())
}
