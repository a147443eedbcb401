//! Integers as the limbs of data words.

use num_bigint::BigUint;
use scotopic_isa::Width;

pub fn power_of_two(exponent: usize) -> BigUint {
    BigUint::from(1u8) << exponent
}

/// The limbs of an integer's lowest `count` words.
pub fn words(width: Width, count: usize, value: &BigUint) -> Vec<u64> {
    value.iter_u64_digits().chain(std::iter::repeat(0)).take(count * width.limbs()).collect()
}

/// The limbs of an integer's low word.
pub fn word(width: Width, value: &BigUint) -> Vec<u64> {
    words(width, 1, value)
}

/// The modulus memory for an odd p: p itself, and 1/p mod R in two words.
pub fn modulus_rows(width: Width, p: &BigUint) -> Vec<u64> {
    let inverse = p.modinv(&power_of_two(width.radix_bits())).expect("the modulus is odd");
    [word(width, p), words(width, 2, &inverse)].concat()
}
