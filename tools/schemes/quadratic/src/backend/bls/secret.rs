//! Taking secret integers apart without a branch.

use subtle::Choice;

pub fn bit(word: u64, place: u32) -> Choice {
    Choice::from((word >> place) as u8 & 1)
}

/// Whether it is negative, and its magnitude.
pub fn sign_and_magnitude(integer: i64) -> (Choice, u64) {
    let negative = bit(integer as u64, 63);
    let one = u64::from(negative.unwrap_u8());
    (negative, (integer as u64 ^ one.wrapping_neg()).wrapping_add(one))
}

/// Divides in place, and gives the remainder. A processor's own division takes a time that depends on its operands.
pub fn divide(limbs: &mut [u64], divisor: u64) -> u64 {
    let mut remainder = 0u128;
    for limb in limbs.iter_mut().rev() {
        for _ in 0..u64::BITS {
            remainder = remainder << 1 | u128::from(*limb >> 63);
            let borrow = (remainder.wrapping_sub(divisor.into()) >> 64) as u64;
            let fits = u64::from((!bit(borrow, 0)).unwrap_u8());
            remainder -= u128::from(divisor & fits.wrapping_neg());
            *limb = *limb << 1 | fits;
        }
    }
    remainder as u64
}
