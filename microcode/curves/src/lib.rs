//! Barreto-Naehrig curves, each described once by a file in `parameters/`.
//!
//! The tower is Fp2 = Fp\[u\]/(u^2 - beta) and Fp12 = Fp2\[w\]/(w^6 - xi). G1 lies on
//! y^2 = x^3 + b, and G2 on the D-type twist y^2 = x^3 + b/xi.

mod parameters;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Zero};

pub use parameters::Error;

/// An element of Fp2 as `[re, im]`.
pub type Fp2 = [BigUint; 2];

/// A curve whose parameters have been checked.
#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    /// The BN parameter.
    pub t: u64,
    pub b: i64,
    pub beta: i64,
    pub xi: [i64; 2],
    /// The field's characteristic.
    pub p: BigUint,
    /// The order of G1, G2 and GT.
    pub r: BigUint,
    /// The generator of G1, as `[x, y]`.
    pub g1: [BigUint; 2],
    /// The generator of G2, as `[x, y]`.
    pub g2: [Fp2; 2],
    /// The constant coefficient of e(g1, g2), if the file gives it.
    pub known_answer: Option<BigUint>,
}

const BUILT_IN: [&str; 2] =
    [include_str!("../parameters/bn254-beuchat.toml"), include_str!("../parameters/gofe-bn256.toml")];

impl Curve {
    /// The curves that every appliance serves.
    pub fn built_in() -> Vec<Curve> {
        let parse = |text| Curve::parse(text).expect("built-in parameters are valid");
        BUILT_IN.into_iter().map(parse).collect()
    }

    /// The built-in curve of this name.
    pub fn named(name: &str) -> Option<Curve> {
        Self::built_in().into_iter().find(|curve| curve.name == name)
    }

    /// An integer's residue in Fp.
    pub fn fp(&self, value: impl Into<BigInt>) -> BigUint {
        value.into().mod_floor(&self.p.clone().into()).into_parts().1
    }

    pub fn fp2_mul(&self, a: &Fp2, b: &Fp2) -> Fp2 {
        let re = &a[0] * &b[0] + self.fp(self.beta) * &a[1] * &b[1];
        let im = &a[0] * &b[1] + &a[1] * &b[0];
        [re % &self.p, im % &self.p]
    }

    pub fn fp2_pow(&self, base: &Fp2, exponent: &BigUint) -> Fp2 {
        let one = [BigUint::one(), BigUint::zero()];
        (0..exponent.bits()).rev().fold(one, |power, bit| {
            let square = self.fp2_mul(&power, &power);
            if exponent.bit(bit) { self.fp2_mul(&square, base) } else { square }
        })
    }

    /// The twist's constant term, b/xi.
    pub fn twist_b(&self) -> Fp2 {
        let [re, im] = self.xi;
        let norm = self.fp(re * re - self.beta * im * im);
        let factor = norm.modinv(&self.p).unwrap_or_default() * self.fp(self.b);
        [re, -im].map(|part| self.fp(part) * &factor % &self.p)
    }

    /// The number of points on the twist, divided by r.
    pub fn twist_cofactor(&self) -> BigUint {
        &self.p * 2u8 - &self.r
    }

    /// The factor by which the map x -> x^(p^power) multiplies w^degree.
    pub fn frobenius(&self, power: u32, degree: u32) -> Fp2 {
        let group_order = self.p.pow(2) - 1u8;
        let exponent = (self.p.pow(power) - 1u8) / 6u8 * degree % group_order;
        self.fp2_pow(&self.xi.map(|part| self.fp(part)), &exponent)
    }

    /// The optimal ate loop count 6t + 2 in signed binary, least significant digit first.
    pub fn ate_digits(&self) -> Vec<i8> {
        signed_digits(6 * u128::from(self.t) + 2)
    }
}

/// The non-adjacent form of `value`, least significant digit first, except that a leading
/// 1 0 -1 is written 1 1, which saves a doubling.
pub fn signed_digits(mut value: u128) -> Vec<i8> {
    let mut digits = Vec::new();
    while value != 0 {
        let digit = match value % 4 {
            3 if value != 3 => -1,
            _ => (value % 2) as i8,
        };
        digits.push(digit);
        value = value / 2 + u128::from(digit < 0);
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_digits_sum_to_their_value() {
        for value in 0..2000 {
            let digits = signed_digits(value);
            let sum = digits.iter().rev().fold(0, |sum, &digit| 2 * sum + i128::from(digit));
            assert_eq!(sum, value as i128);
        }
    }

    #[test]
    fn gofe_prime_is_the_published_one() {
        let prime = "8fb501e34aa387f9aa6fecb86184dc21ee5b88d120b5b59e185cac6c5e089667";
        assert_eq!(Curve::named("gofe-bn256").unwrap().p.to_str_radix(16), prime);
    }

    #[test]
    fn a_generator_off_the_curve_is_refused() {
        let error = Curve::parse(&BUILT_IN[0].replace("b = 5", "b = 7")).unwrap_err();
        assert!(error.to_string().contains("g1 is not on the curve"), "{error}");
    }
}
