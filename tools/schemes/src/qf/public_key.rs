//! Encryption.

use ark_ec::scalar_mul::ScalarMul;
use ark_ec::{CurveGroup, PrimeGroup};
use ark_ff::{Field, UniformRand};
use rand_core::{CryptoRngCore, OsRng};
use rayon::prelude::*;
use scotopic_protocol::{Kind, SetupId};
use zeroize::Zeroizing;

use super::Ciphertext;
use super::setup::Setup;
use crate::ark::{Engine, Point, with_engine};
use crate::error::same_dimension;
use crate::{Curve, Error};

/// What anyone needs in order to encrypt.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicKey {
    pub(super) setup: Setup,
    /// For each coordinate, s g1 and then t g2. Encryption checks them.
    pub(super) points: Vec<u8>,
}

fn coordinate_bytes(curve: Curve) -> usize {
    let header = curve.header(SetupId::UNKNOWN);
    header.g1_bytes() + header.g2_bytes()
}

impl PublicKey {
    pub fn from_bytes(bytes: &[u8]) -> Result<PublicKey, Error> {
        let (setup, points) = Setup::read(Kind::PublicKey, bytes, coordinate_bytes)?;
        let points = points.to_vec();
        Ok(PublicKey { setup, points })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.setup.write(Kind::PublicKey, &self.points)
    }

    /// The number of coordinates.
    pub fn n(&self) -> usize {
        self.setup.n()
    }

    /// Encrypts with fresh randomness from the system's source.
    pub fn encrypt(&self, x: &[i64], y: &[i64]) -> Result<Ciphertext, Error> {
        self.encrypt_with(x, y, &mut OsRng)
    }

    /// As [`PublicKey::encrypt`]. A seeded `rng` suits tests and benchmarks only.
    pub fn encrypt_with(&self, x: &[i64], y: &[i64], rng: &mut dyn CryptoRngCore) -> Result<Ciphertext, Error> {
        same_dimension("the length of x", self.n(), x.len())?;
        same_dimension("the length of y", self.n(), y.len())?;
        for (index, bounds) in self.setup.bounds.iter().enumerate() {
            for (vector, value, bound) in [('x', x[index], bounds.x), ('y', y[index], bounds.y)] {
                if value.unsigned_abs() > bound {
                    return Err(Error::OutOfBounds { vector, index, bound });
                }
            }
        }
        with_engine!(self.setup.curve, E => self.encrypt_on::<E>(x, y, rng))
    }

    /// a_i = W^-T (x_i, gamma s_i) and b_i = W (y_i, -t_i), for a random invertible W.
    fn encrypt_on<E: Engine>(&self, x: &[i64], y: &[i64], rng: &mut dyn CryptoRngCore) -> Result<Ciphertext, Error> {
        let header = self.setup.header();
        let coordinates = self.points.par_chunks(coordinate_bytes(self.setup.curve));
        let (g1_s, g2_t): (Vec<_>, Vec<_>) = coordinates
            .map(|points| {
                let (s, t) = points.split_at(header.g1_bytes());
                Ok((E::G1Affine::decode(s)?, E::G2Affine::decode(t)?))
            })
            .collect::<Result<_, crate::PointFault>>()
            .map_err(|fault| fault.at("of the public key"))?;

        let gamma = Zeroizing::new(E::ScalarField::rand(rng));
        let (w, scale) = loop {
            let w = Zeroizing::new([(); 4].map(|()| E::ScalarField::rand(rng)));
            if let Some(inverse) = (w[0] * w[3] - w[1] * w[2]).inverse() {
                break (w, Zeroizing::new(inverse));
            }
        };
        let a = [(w[3], -w[2]), (-w[1], w[0])]
            .map(|(left, right)| mask::<E::G1>(x, left * *scale, &g1_s, right * *scale * *gamma));
        let b = [(w[0], w[1]), (w[2], w[3])].map(|(left, right)| mask::<E::G2>(y, left, &g2_t, -right));
        let g1_gamma = (E::G1::generator() * *gamma).into_affine();
        Ciphertext::from_points::<E>(header, g1_gamma, &a, &b)
    }
}

/// For each i, `value_factor * values[i] * generator + key_factor * keys[i]`.
fn mask<G: CurveGroup>(
    values: &[i64],
    value_factor: G::ScalarField,
    keys: &[G::Affine],
    key_factor: G::ScalarField,
) -> Vec<G::Affine> {
    let scaled = |&value: &i64| G::ScalarField::from(value) * value_factor;
    let scalars = Zeroizing::new(values.iter().map(scaled).collect::<Vec<_>>());
    // Unmasked, these would show which values are equal.
    let plain = Zeroizing::new(ScalarMul::batch_mul(G::generator(), &scalars));
    let terms = keys.par_iter().zip(&*plain);
    let masked: Vec<G> = terms.map(|(&key, plain)| key * key_factor + plain).collect();
    G::normalize_batch(&masked)
}
