//! The built-in curves as arkworks types, for oracles, tables and the BN curves' keys.

#[macro_use]
mod bn;
mod encoding;

pub use ark_ec as ec;
use ark_ec::pairing::{Pairing, PairingOutput};
pub use ark_ff as ff;
use ark_ff::Field;
pub use encoding::{Point, decode_gt, encode_gt, fingerprint};
pub(crate) use encoding::{decode_field, decode_pairs, element_bytes, encode_field};

include!(concat!(env!("OUT_DIR"), "/curves.rs"));

/// A built-in curve.
pub trait Engine: Pairing<G1Affine: Point, G2Affine: Point> {
    const NAME: &str;

    /// The power to which arkworks' final exponentiation raises the exact pairing.
    fn extra_power() -> Self::ScalarField;

    /// Turns a value of arkworks' pairing into that of the pairing whose final exponent is
    /// exactly (p^12 - 1)/r, which is the appliance's.
    fn exact(value: PairingOutput<Self>) -> PairingOutput<Self> {
        value * Self::extra_power().inverse().expect("it is not zero")
    }
}

/// The curve `bls12-381`.
pub type Bls12381 = ark_bls12_381::Bls12_381;

impl Engine for Bls12381 {
    const NAME: &str = "bls12-381";

    fn extra_power() -> Self::ScalarField {
        3.into()
    }
}
