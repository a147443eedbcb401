//! The transform's moduli.

use num_bigint::BigUint;
use scotopic_compiler::power_of_two;
use scotopic_isa::Width;

/// Every prime is 1 modulo two to this power.
pub const ORDER_BITS: usize = 16;

/// The largest such primes of a word, in descending order. Their product has room for that of two polynomials with
/// coefficients of 512 bits.
pub fn primes(width: Width) -> Vec<BigUint> {
    let gaps: &[u32] = match width {
        Width::W256 => &[81, 123, 130, 253, 394],
        Width::W384 => &[103, 126, 615],
    };
    gaps.iter().map(|&gap| power_of_two(width.bits()) - (gap << ORDER_BITS) + 1u8).collect()
}
