//! blst's integers modulo r.
#![allow(unsafe_code)]

use std::ops::{Add, Mul, Neg, Sub};

use blst::*;
use rand_core::CryptoRngCore;
use subtle::ConstantTimeEq;
use zeroize::{DefaultIsZeroes, Zeroizing};

use super::field::{operators, output};
use super::secret::sign_and_magnitude;
use crate::backend::{SCALAR_BYTES, Scalar};

#[derive(Clone, Copy, Default)]
pub struct Fr(blst_fr);

impl DefaultIsZeroes for Fr {}

operators!(Fr: Add add blst_fr_add, Sub sub blst_fr_sub, Mul mul blst_fr_mul);

impl Neg for Fr {
    type Output = Fr;

    fn neg(self) -> Fr {
        Fr::default() - self
    }
}

impl Fr {
    pub fn unsigned(integer: u64) -> Fr {
        Fr(output!(blst_fr_from_uint64([integer, 0, 0, 0].as_ptr())))
    }

    pub fn half(self) -> Fr {
        Fr(output!(blst_fr_rshift(&self.0, 1)))
    }

    /// Little-endian bytes, which wipe themselves.
    pub fn canonical(&self) -> blst_scalar {
        output!(blst_scalar_from_fr(&self.0))
    }
}

impl Scalar for Fr {
    fn of(integer: i64) -> Fr {
        let (negative, magnitude) = sign_and_magnitude(integer);
        let magnitude = Fr::unsigned(magnitude);
        Fr(output!(blst_fr_cneg(&magnitude.0, negative.unwrap_u8() != 0)))
    }

    /// Twice the length leaves a bias below 2^-256, with no rejection.
    fn random(rng: &mut dyn CryptoRngCore) -> Fr {
        let mut bytes = Zeroizing::new([0; 2 * SCALAR_BYTES]);
        rng.fill_bytes(&mut *bytes);
        let reduced = output!(blst_scalar_from_le_bytes(bytes.as_ptr(), bytes.len()));
        Fr(output!(blst_fr_from_scalar(&reduced)))
    }

    fn invert(self) -> Option<Fr> {
        bool::from(self.0.l.ct_ne(&[0; 4])).then_some(Fr(output!(blst_fr_inverse(&self.0))))
    }

    fn decode(bytes: &[u8]) -> Option<Fr> {
        let given = blst_scalar { b: bytes.try_into().ok()? };
        let scalar = Fr(output!(blst_fr_from_scalar(&given)));
        bool::from(scalar.canonical().b.ct_eq(&given.b)).then_some(scalar)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        out.extend(&self.canonical().b);
    }
}
