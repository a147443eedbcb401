//! Enough arithmetic to derive the kernels' constants from public parameters. No coefficient passes through it.

use core::ops::{Add, Shl, Sub};

/// Five words of 384 bits, and a plaintext modulus above them.
const LIMBS: usize = 32;

/// An integer modulo 2^2048.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Natural(pub [u64; LIMBS]);

impl Natural {
    pub const ZERO: Natural = Natural([0; LIMBS]);

    pub fn from_limbs(limbs: &[u64]) -> Natural {
        Natural(core::array::from_fn(|i| limbs.get(i).copied().unwrap_or(0)))
    }

    pub fn power_of_two(exponent: usize) -> Natural {
        Natural::from(1) << exponent
    }

    pub fn bits(&self) -> usize {
        scotopic_compute::limbs::length(&self.0)
    }

    pub fn times(mut self, factor: u64) -> Natural {
        let mut carry = 0;
        self.0.iter_mut().for_each(|limb| (*limb, carry) = limb.carrying_mul(factor, carry));
        self
    }

    pub fn half(self) -> Natural {
        Natural(core::array::from_fn(|i| self.0[i] >> 1 | self.0.get(i + 1).map_or(0, |above| above << 63)))
    }

    /// The quotient, rounded up. The divisor has fewer than 1,984 bits.
    pub fn divide_up(self, divisor: Natural) -> Natural {
        let length = divisor.bits() / 64 + 1;
        let (mut quotient, mut remainder) = (Natural::ZERO, Natural::ZERO);
        let (rest, divisor) = (&mut remainder.0[..length], &divisor.0[..length]);
        for bit in (0..self.bits()).rev() {
            let mut carry = self.0[bit / 64] >> (bit % 64) & 1;
            rest.iter_mut().for_each(|limb| (*limb, carry) = (*limb << 1 | carry, *limb >> 63));
            if rest.iter().rev().ge(divisor.iter().rev()) {
                subtract(rest, divisor);
                quotient.0[bit / 64] |= 1 << (bit % 64);
            }
        }
        quotient + u64::from(remainder != Natural::ZERO).into()
    }
}

fn subtract(limbs: &mut [u64], other: &[u64]) {
    let mut borrow = false;
    limbs.iter_mut().zip(other).for_each(|(limb, &other)| (*limb, borrow) = limb.borrowing_sub(other, borrow));
}

impl From<u64> for Natural {
    fn from(value: u64) -> Natural {
        Natural::from_limbs(&[value])
    }
}

impl Add for Natural {
    type Output = Natural;

    fn add(mut self, other: Natural) -> Natural {
        let mut carry = false;
        self.0.iter_mut().zip(other.0).for_each(|(limb, other)| (*limb, carry) = limb.carrying_add(other, carry));
        self
    }
}

impl Sub for Natural {
    type Output = Natural;

    fn sub(mut self, other: Natural) -> Natural {
        subtract(&mut self.0, &other.0);
        self
    }
}

impl Shl<usize> for Natural {
    type Output = Natural;

    fn shl(self, bits: usize) -> Natural {
        let moved = core::array::from_fn(|i| i.checked_sub(bits / 64).map_or(0, |from| self.0[from]));
        Natural(moved).times(1 << (bits % 64))
    }
}
