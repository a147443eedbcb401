//! What a Miller loop is built on.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use crate::{Curve, Family};

/// `count` + `signs[0]` psi + `signs[1]` psi^2 + ..., a map that takes all of G2 to infinity.
///
/// A Miller loop multiplies Q by the count, and adds every term but the last. The lines on its way
/// give a pairing, and the point at which it ends tells whether Q is in G2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relation {
    pub count: BigInt,
    /// At least one; each is 1 or -1.
    pub signs: &'static [i64],
}

impl Relation {
    /// The shortest loop, which the built-in kernels use.
    pub fn optimal_ate(curve: &Curve) -> Relation {
        match curve.family {
            Family::Bn => Relation { count: &curve.t * 6 + 2, signs: &[1, -1, 1] },
            Family::Bls12 => Relation::ate(curve),
        }
    }

    /// The ate pairing. On G2, psi multiplies by p, which is the trace less one.
    pub fn ate(curve: &Curve) -> Relation {
        Relation { count: curve.trace() - 1, signs: &[-1] }
    }

    /// Whether the map takes G2 to infinity, and no other point of the twist.
    pub fn is_sound(&self, curve: &Curve) -> bool {
        let (p, trace) = (BigInt::from(curve.p.clone()), curve.trace());
        // By psi^2 = trace psi - p, each power of psi and so the whole map is some a + b psi.
        let (mut power, [mut a, mut b]) = ([BigInt::one(), BigInt::zero()], [self.count.clone(), BigInt::zero()]);
        for sign in self.signs {
            power = [-&power[1] * &p, &power[0] + &power[1] * &trace];
            (a, b) = (a + &power[0] * sign, b + &power[1] * sign);
        }
        let degree = &a * &a + &a * &b * trace + &b * &b * &p;
        (a + b * p).magnitude().is_multiple_of(&curve.r) && degree.magnitude().gcd(&curve.twist_cofactor()).is_one()
    }
}

/// The non-adjacent form of `value`, most significant digit first, except that a leading
/// 1 0 -1 is written 1 1, which saves a doubling.
pub fn signed_digits(value: &BigInt) -> Vec<i8> {
    let (mut rest, sign, mut digits) = (value.abs(), if value.is_negative() { -1 } else { 1 }, Vec::new());
    while !rest.is_zero() {
        let digit: i8 = if rest.bit(0) && rest.bit(1) && rest.bits() > 2 { -1 } else { rest.bit(0).into() };
        digits.insert(0, sign * digit);
        rest = (rest - digit) / 2;
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_digits_sum_to_their_value() {
        for value in -2000..2000 {
            assert_eq!(signed_digits(&value.into()).iter().fold(0, |sum, &digit| 2 * sum + i32::from(digit)), value);
        }
    }

    #[test]
    fn a_map_that_misses_g2_or_vanishes_beyond_it_is_unsound() {
        for curve in Curve::built_in() {
            let (optimal, r) = (Relation::optimal_ate(&curve), BigInt::from(curve.r.clone()));
            let moved = |by: BigInt| Relation { count: &optimal.count + by, ..optimal.clone() }.is_sound(&curve);
            assert!(optimal.is_sound(&curve) && Relation::ate(&curve).is_sound(&curve) && !moved(1.into()));
            // These still vanish on G2, but some small factor of the cofactor soon divides the degree.
            if ["alt-bn128", "bls12-381"].contains(&curve.name.as_str()) {
                assert!(!(1..20_000).all(|multiple| moved(&r * multiple)), "{}", curve.name);
            }
        }
    }
}
