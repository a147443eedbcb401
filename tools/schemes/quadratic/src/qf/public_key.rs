//! Encryption.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use ark_ec::{CurveGroup, PrimeGroup};
use ark_ff::{Field, UniformRand};
use rand_core::{CryptoRngCore, OsRng};
use rayon::prelude::*;
use scotopic_protocol::{Header, Kind, SetupId};
use zeroize::Zeroizing;

use super::comb::Combs;
use super::setup::Setup;
use super::{Bounds, Ciphertext};
use crate::ark::{Engine, Point, with_engine};
use crate::error::same_dimension;
use crate::{Curve, Error};

/// What anyone needs in order to encrypt.
#[derive(Clone, Debug)]
pub struct PublicKey {
    setup: Setup,
    /// For each coordinate, s g1 and then t g2. Encryption checks them.
    points: Vec<u8>,
    /// The curve's [`Prepared`], from the first encryption on.
    prepared: OnceLock<Arc<dyn Any + Send + Sync>>,
}

struct Prepared<E: Engine> {
    g1_s: Combs<E::G1>,
    g2_t: Combs<E::G2>,
}

impl PartialEq for PublicKey {
    fn eq(&self, other: &PublicKey) -> bool {
        (&self.setup, &self.points) == (&other.setup, &other.points)
    }
}

impl Eq for PublicKey {}

fn coordinate_bytes(curve: Curve) -> usize {
    let header = curve.header(SetupId::UNKNOWN);
    header.g1_bytes() + header.g2_bytes()
}

impl PublicKey {
    pub(super) fn new(setup: Setup, points: Vec<u8>) -> PublicKey {
        PublicKey { setup, points, prepared: OnceLock::new() }
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<PublicKey, Error> {
        let (setup, points) = Setup::read(Kind::PublicKey, bytes, coordinate_bytes)?;
        Ok(PublicKey::new(setup, points.to_vec()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.setup.write(Kind::PublicKey, &self.points)
    }

    pub fn header(&self) -> Header<'static> {
        self.setup.header()
    }

    /// For each coordinate.
    pub fn bounds(&self) -> &[Bounds] {
        &self.setup.bounds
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

    fn prepared<E: Engine>(&self) -> Result<&Prepared<E>, Error> {
        if self.prepared.get().is_none() {
            let decode = |points: &[u8]| {
                let (s, t) = points.split_at(self.setup.header().g1_bytes());
                Ok((E::G1Affine::decode(s)?, E::G2Affine::decode(t)?))
            };
            let points: Result<_, crate::PointFault> =
                self.points.par_chunks(coordinate_bytes(self.setup.curve)).map(decode).collect();
            let (g1_s, g2_t): (Vec<_>, Vec<_>) = points.map_err(|fault| fault.at("of the public key"))?;
            // Another thread may have come first, with the same value.
            let _ = self.prepared.set(Arc::new(Prepared::<E> { g1_s: Combs::new(&g1_s), g2_t: Combs::new(&g2_t) }));
        }
        Ok(self.prepared.get().and_then(|prepared| prepared.downcast_ref()).expect("a key has one curve"))
    }

    /// a_i = W^-T (x_i, gamma s_i) and b_i = W (y_i, -t_i), for a random invertible W.
    fn encrypt_on<E: Engine>(&self, x: &[i64], y: &[i64], rng: &mut dyn CryptoRngCore) -> Result<Ciphertext, Error> {
        let (header, Prepared { g1_s, g2_t }) = (self.setup.header(), self.prepared::<E>()?);
        let gamma = Zeroizing::new(E::ScalarField::rand(rng));
        let (w, scale) = loop {
            let w = Zeroizing::new([(); 4].map(|()| E::ScalarField::rand(rng)));
            if let Some(inverse) = (w[0] * w[3] - w[1] * w[2]).inverse() {
                break (w, Zeroizing::new(inverse));
            }
        };
        let a = [(w[3], -w[2]), (-w[1], w[0])]
            .map(|(left, right)| mask::<E::G1>(x, left * *scale, g1_s, right * *scale * *gamma));
        let b = [(w[0], w[1]), (w[2], w[3])].map(|(left, right)| mask::<E::G2>(y, left, g2_t, -right));
        let g1_gamma = (E::G1::generator() * *gamma).into_affine();
        Ciphertext::from_points::<E>(header, g1_gamma, &a, &b)
    }
}

/// For each i, `value_factor * values[i] * generator + key_factor * keys[i]`.
fn mask<G: CurveGroup>(
    values: &[i64],
    value_factor: G::ScalarField,
    keys: &Combs<G>,
    key_factor: G::ScalarField,
) -> Vec<G::Affine> {
    let (unit, mut masked) = (Zeroizing::new(G::generator() * value_factor), keys.times(key_factor));
    masked.par_iter_mut().zip(values).for_each(|(point, value)| {
        *point += (if *value < 0 { -*unit } else { *unit }).mul_bigint([value.unsigned_abs()]);
    });
    G::normalize_batch(&masked)
}
