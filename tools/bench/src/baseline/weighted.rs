//! Combinations with small integer weights, in G1 and in Fp12.

use std::collections::BinaryHeap;

use ark_ec::short_weierstrass::{Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, Field, Fp12, Fp12Config};

use super::pairing::conjugate;

/// A group, written multiplicatively.
pub trait Group: Copy {
    const IDENTITY: Self;
    fn times(self, other: Self) -> Self;
    fn squared(self) -> Self;
    fn inverted(self) -> Self;
}

impl<P: SWCurveConfig> Group for Projective<P> {
    const IDENTITY: Self = Self::ZERO;

    fn times(self, other: Self) -> Self {
        self + other
    }

    fn squared(self) -> Self {
        self.double()
    }

    fn inverted(self) -> Self {
        -self
    }
}

/// Miller loops' values, up to what the final exponentiation removes.
impl<P: Fp12Config> Group for Fp12<P> {
    const IDENTITY: Self = Self::ONE;

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn squared(self) -> Self {
        self.square()
    }

    fn inverted(self) -> Self {
        conjugate(self)
    }
}

/// The product of each element raised to its weight, by Bos and Coster's method: with the two
/// largest weights, x^a y^b = x^(a mod b) (x^(a div b) y)^b.
pub fn combine<G: Group>(terms: impl Iterator<Item = (G, i32)>) -> G {
    let (mut elements, mut weights) = (Vec::new(), BinaryHeap::new());
    for (element, weight) in terms.filter(|&(_, weight)| weight != 0) {
        weights.push((weight.unsigned_abs(), elements.len()));
        elements.push(if weight < 0 { element.inverted() } else { element });
    }
    while let Some((a, x)) = weights.pop() {
        let Some(&(b, y)) = weights.peek() else { return power(elements[x], a) };
        elements[y] = power(elements[x], a / b).times(elements[y]);
        if a % b != 0 {
            weights.push((a % b, x));
        }
    }
    G::IDENTITY
}

/// The exponent is not zero.
fn power<G: Group>(base: G, exponent: u32) -> G {
    (0..exponent.ilog2()).rev().fold(base, |power, bit| match exponent >> bit & 1 {
        0 => power.squared(),
        _ => power.squared().times(base),
    })
}
