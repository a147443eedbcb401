//! Encryption.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use rand_core::{CryptoRngCore, OsRng};
use scotopic_protocol::{Header, Kind, SetupId};
use zeroize::Zeroizing;

use super::setup::Setup;
use super::{Bounds, Ciphertext, json};
use crate::ark::with_engine;
use crate::backend::{Backend, Bases, Factors, Scalar};
use crate::cores::on_all_cores;
use crate::error::same_dimension;
use crate::{Curve, Error, PointFault};

/// What anyone needs in order to encrypt.
#[derive(Clone, Debug)]
pub struct PublicKey {
    setup: Setup,
    /// For each coordinate, s g1 and then t g2. Encryption checks them.
    points: Vec<u8>,
    /// The curve's [`Prepared`], from the first encryption on.
    prepared: OnceLock<Arc<dyn Any + Send + Sync>>,
}

struct Prepared<B: Backend> {
    g1_s: B::G1,
    g2_t: B::G2,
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

    fn prepared<B: Backend>(&self) -> Result<&Prepared<B>, Error> {
        if self.prepared.get().is_none() {
            let (coordinates, g1_bytes) =
                (self.points.chunks(coordinate_bytes(self.setup.curve)), self.header().g1_bytes());
            let (s, t): (Vec<_>, Vec<_>) = coordinates.map(|points| points.split_at(g1_bytes)).unzip();
            let (g1_s, g2_t) = rayon::join(|| B::G1::prepare(&s), || B::G2::prepare(&t));
            let named = |fault: PointFault| fault.at("of the public key");
            // Another thread may have come first, with the same value.
            let _ =
                self.prepared.set(Arc::new(Prepared::<B> { g1_s: g1_s.map_err(named)?, g2_t: g2_t.map_err(named)? }));
        }
        Ok(self.prepared.get().and_then(|prepared| prepared.downcast_ref()).expect("a key has one curve"))
    }

    /// a_i = W^-T (x_i, gamma s_i) and b_i = W (y_i, -t_i), for a random invertible W.
    fn encrypt_on<B: Backend>(&self, x: &[i64], y: &[i64], rng: &mut dyn CryptoRngCore) -> Result<Ciphertext, Error> {
        let gamma = Zeroizing::new([B::Scalar::random(rng)]);
        let (w, scale) = loop {
            let w = Zeroizing::new([(); 4].map(|()| B::Scalar::random(rng)));
            if let Some(inverse) = (w[0] * w[3] - w[1] * w[2]).invert() {
                break (w, Zeroizing::new(inverse));
            }
        };
        let in_g1 = |left, right| Factors { value: left * *scale, base: right * *scale * gamma[0] };
        let a = Zeroizing::new([in_g1(w[3], -w[2]), in_g1(-w[1], w[0])]);
        let b = Zeroizing::new([Factors { value: w[0], base: -w[1] }, Factors { value: w[2], base: -w[3] }]);
        let bounds = self.setup.largest_bounds();
        on_all_cores(|| {
            let Prepared { g1_s, g2_t } = self.prepared::<B>()?;
            let (a, b) = rayon::join(|| g1_s.mask(x, bounds.x, &a), || g2_t.mask(y, bounds.y, &b));
            Ciphertext::from_bytes(json::binary_ciphertext(self.header(), &B::G1::multiples(&*gamma)[0], &a, &b)?)
        })
    }
}
