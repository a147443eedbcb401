//! Pairing-friendly curves of embedding degree 12, each described once by a file in `parameters/`.
//!
//! The tower is Fp2 = Fp\[u\]/(u^2 - beta) and Fp12 = Fp2\[w\]/(w^6 - xi). G1 lies on
//! y^2 = x^3 + b, and G2 on a [`Twist`] of it.

mod parameters;
mod relation;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Zero};
pub use parameters::Error;
pub use relation::{Relation, signed_digits};

/// An element of Fp2 as `[re, im]`.
pub type Fp2 = [BigUint; 2];

/// The polynomials that give p and r from the parameter t.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// Barreto and Naehrig's. Every point of the curve is in G1.
    #[default]
    Bn,
    /// Barreto, Lynn and Scott's.
    Bls12,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twist {
    /// y^2 = x^3 + b/xi.
    D,
    /// y^2 = x^3 + b xi.
    M,
}

/// A curve whose parameters have been checked.
#[derive(Clone, Debug)]
pub struct Curve {
    pub name: String,
    pub family: Family,
    pub twist: Twist,
    /// The family's parameter. Its magnitude has 33 to 64 bits.
    pub t: BigInt,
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

const BUILT_IN: &[&str] = include!(concat!(env!("OUT_DIR"), "/texts.rs"));

impl Curve {
    /// In the order of their names.
    pub fn built_in() -> Vec<Curve> {
        let parse = |text: &&str| Curve::parse(text).expect("built-in parameters are valid");
        BUILT_IN.iter().map(parse).collect()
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

    /// Zero for zero.
    fn fp2_inverse(&self, [re, im]: &Fp2) -> Fp2 {
        let norm = (re * re + self.fp(-self.beta) * im * im) % &self.p;
        let factor = norm.modinv(&self.p).unwrap_or_default();
        [re * &factor % &self.p, (&self.p - im) * factor % &self.p]
    }

    /// A D-type twist divides by what an M-type one multiplies by.
    fn twisted(&self, factor: Fp2, inverted_on: Twist) -> Fp2 {
        if self.twist == inverted_on { self.fp2_inverse(&factor) } else { factor }
    }

    /// The twist's constant term.
    pub fn twist_b(&self) -> Fp2 {
        self.twisted(self.xi.map(|part| self.fp(part)), Twist::D).map(|part| part * self.fp(self.b) % &self.p)
    }

    /// The trace of Frobenius: p + 1, less the number of points on the curve.
    pub fn trace(&self) -> BigInt {
        match self.family {
            Family::Bn => self.t.pow(2) * 6 + 1,
            Family::Bls12 => &self.t + 1,
        }
    }

    /// The number of points on the twist, divided by r.
    pub fn twist_cofactor(&self) -> BigUint {
        match self.family {
            Family::Bn => &self.p * 2u8 - &self.r,
            Family::Bls12 => polynomial(&self.t, &[1, -4, 5, 0, -4, 6, -4, -4, 13]).into_parts().1 / 9u8,
        }
    }

    /// On a BLS12 curve, the cube root of one by which x must be multiplied to multiply G1 by -t^2.
    pub fn cube_root(&self) -> BigUint {
        self.fp(polynomial(&self.t, &[-1, 3, -3, 0, 1, -2]))
    }

    /// The factor by which the map x -> x^(p^power) multiplies w^degree.
    pub fn frobenius(&self, power: u32, degree: u32) -> Fp2 {
        let group_order = self.p.pow(2) - 1u8;
        let exponent = (self.p.pow(power) - 1u8) / 6u8 * degree % group_order;
        self.fp2_pow(&self.xi.map(|part| self.fp(part)), &exponent)
    }

    /// psi, the Frobenius map carried to the twist, multiplies the conjugates of x and y by these.
    pub fn psi(&self) -> [Fp2; 2] {
        [2, 3].map(|degree| self.twisted(self.frobenius(1, degree), Twist::M))
    }
}

/// The coefficients come from the highest down.
fn polynomial(t: &BigInt, coefficients: &[i32]) -> BigInt {
    coefficients.iter().fold(BigInt::zero(), |sum, coefficient| sum * t + coefficient)
}

#[test]
fn the_primes_and_cofactors_are_the_published_ones() {
    let hex = |number: BigUint| number.to_str_radix(16);
    let [gofe, bls] = ["gofe-bn256", "bls12-381"].map(|name| Curve::named(name).unwrap());
    assert_eq!(hex(gofe.p), "8fb501e34aa387f9aa6fecb86184dc21ee5b88d120b5b59e185cac6c5e089667");
    assert_eq!(bls.twist, Twist::M);
    assert!(hex(bls.twist_cofactor()).starts_with("5d543a95414e7f1091d50792876a202cd91de4547085abaa"));
    assert_eq!(hex(bls.r), "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001");
}
