//! The key authority: set-up and key generation.

use std::fmt;

use ark_ec::scalar_mul::ScalarMul;
use ark_ec::{CurveGroup, PrimeGroup};
use ark_ff::{PrimeField, UniformRand};
use rand_core::{CryptoRngCore, OsRng};
use scotopic_protocol::limits::{ANY_WEIGHT, MAX_RESULT_BOUND};
use scotopic_protocol::{Header, Kind, Policy, SetupId, file};
use zeroize::Zeroizing;

use super::matrix::check_dimension;
use super::setup::Setup;
use super::{Bounds, Function, FunctionKey, Matrix, PublicKey};
use crate::ark::{Engine, Point, decode_field, encode_field, with_engine};
use crate::error::same_dimension;
use crate::{Curve, Error};

const SCALAR_BYTES: usize = 32;

/// What a new function key declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeyOptions {
    /// The appliance refuses a result of larger magnitude. The default is the largest result that
    /// the set-up's bounds allow: for any weights within `weight_bound`, or without that for F's.
    pub result_bound: Option<u64>,
    /// A public bound on the magnitude of the weights. Constant time costs a pass for each bit.
    pub weight_bound: Option<u32>,
    /// Such a key needs one of the two bounds.
    pub constant_time: bool,
}

/// The secret vectors s and t. Whoever holds them can decrypt everything.
pub struct MasterKey {
    pub(super) setup: Setup,
    /// All of s, then all of t; each is canonical.
    secrets: Zeroizing<Vec<u8>>,
}

impl MasterKey {
    /// Makes a new set-up for vectors of `n` coordinates, from the system's random source.
    pub fn generate(curve: Curve, n: usize, bounds: Bounds) -> Result<MasterKey, Error> {
        Self::generate_with(curve, n, bounds, &mut OsRng)
    }

    /// As [`MasterKey::generate`]. A seeded `rng` suits tests and benchmarks only.
    pub fn generate_with(
        curve: Curve,
        n: usize,
        bounds: Bounds,
        rng: &mut dyn CryptoRngCore,
    ) -> Result<MasterKey, Error> {
        fn draw<E: Engine>(n: usize, rng: &mut dyn CryptoRngCore) -> Zeroizing<Vec<u8>> {
            encode((0..2 * n).map(|_| E::ScalarField::rand(rng)), n)
        }
        check_dimension("the dimension", n)?;
        for bound in [bounds.x, bounds.y] {
            if !(1..=MAX_RESULT_BOUND).contains(&bound) {
                return Err(Error::InputBound(bound));
            }
        }
        let mut id = SetupId::UNKNOWN;
        rng.fill_bytes(&mut id.0);
        let bounds = vec![bounds; n];
        Ok(MasterKey { setup: Setup { curve, id, bounds }, secrets: with_engine!(curve, E => draw::<E>(n, rng)) })
    }

    /// A model's master key is followed by its features, which this leaves unread.
    pub fn from_bytes(bytes: &[u8]) -> Result<MasterKey, Error> {
        fn canonical<E: Engine>(scalar: &[u8]) -> bool {
            decode_field::<E::ScalarField>(scalar).is_some()
        }
        let bytes = match file::split(bytes)? {
            (_, first, rest) if file::open(rest, Kind::Features).is_ok() => first,
            _ => bytes,
        };
        let (setup, secrets) = Setup::read(Kind::MasterKey, bytes, |_| 2 * SCALAR_BYTES)?;
        if !with_engine!(setup.curve, E => secrets.chunks(SCALAR_BYTES).all(canonical::<E>)) {
            let fault = "a secret is not below the group's order";
            return Err(scotopic_protocol::Error::Malformed(fault).into());
        }
        let secrets = Zeroizing::new(secrets.to_vec());
        Ok(MasterKey { setup, secrets })
    }

    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.setup.write(Kind::MasterKey, &self.secrets))
    }

    pub fn header(&self) -> Header<'static> {
        self.setup.header()
    }

    /// The number of coordinates.
    pub fn n(&self) -> usize {
        self.setup.n()
    }

    /// For each coordinate.
    pub fn bounds(&self) -> &[Bounds] {
        &self.setup.bounds
    }

    pub fn public_key(&self) -> PublicKey {
        fn points<E: Engine>(master: &MasterKey) -> Vec<u8> {
            let [s, t] = master.scalars::<E>();
            let (g1_s, g2_t) = rayon::join(|| E::G1::generator().batch_mul(&s), || E::G2::generator().batch_mul(&t));
            let pairs = g1_s.iter().zip(&g2_t);
            let points = pairs.flat_map(|(s, t)| [s.encode(), t.encode()]);
            points.flatten().collect()
        }
        PublicKey::new(self.setup.clone(), with_engine!(self.setup.curve, E => points::<E>(self)))
    }

    /// The variable-time key that reveals `function`; see [`KeyOptions::result_bound`].
    pub fn function_key(&self, function: &Function, result_bound: Option<u64>) -> Result<FunctionKey, Error> {
        self.function_key_with(function, KeyOptions { result_bound, ..KeyOptions::default() })
    }

    /// The key that reveals `function`.
    pub fn function_key_with(&self, function: &Function, options: KeyOptions) -> Result<FunctionKey, Error> {
        fn point<E: Engine>(master: &MasterKey, function: &Function) -> Vec<u8> {
            let [s, t] = master.scalars::<E>();
            let terms = function.terms();
            let terms = terms.map(|(i, j, weight)| s[i] * t[j] * E::ScalarField::from(weight));
            let exponent = Zeroizing::new(terms.sum::<E::ScalarField>());
            (E::G2::generator() * *exponent).into_affine().encode()
        }
        same_dimension("the function's dimension", self.n(), function.n())?;
        let KeyOptions { result_bound, weight_bound, constant_time } = options;
        let bound = match (result_bound, weight_bound) {
            (Some(bound), _) => bound,
            (None, Some(most)) => self.setup.result_bound(function.places().map(|(i, j)| (i, j, most))),
            (None, None) if constant_time => return Err(Error::Undeclared),
            (None, None) => self.setup.result_bound(function.terms().map(|(i, j, w)| (i, j, w.unsigned_abs()))),
        };
        if result_bound.is_none() && bound > MAX_RESULT_BOUND {
            return Err(Error::ResultTooLarge);
        }
        let point = Zeroizing::new(with_engine!(self.setup.curve, E => point::<E>(self, function)));
        // A variable-time key without a weight bound is one whose result bound may come from F.
        let weight_bound = weight_bound.or((result_bound.is_some() && !constant_time).then_some(ANY_WEIGHT));
        let policy = Policy { result_bound: bound, weight_bound, constant_time };
        FunctionKey::from_bytes(function.write_key(self.setup.header(), policy, &point)?)
    }

    /// The master key for ciphertexts that have been projected by the same matrix.
    pub fn project(&self, matrix: &Matrix) -> Result<MasterKey, Error> {
        fn secrets<E: Engine>(master: &MasterKey, rows: &[Vec<i32>]) -> Zeroizing<Vec<u8>> {
            let dot = |row: &[i32], vector: &[E::ScalarField]| -> E::ScalarField {
                let terms = row.iter().zip(vector);
                terms.map(|(&w, v)| E::ScalarField::from(w) * v).sum()
            };
            let vectors = master.scalars::<E>();
            let products = vectors.iter().flat_map(|vector| rows.iter().map(move |row| dot(row, vector)));
            encode(products, rows.len())
        }
        Ok(MasterKey {
            setup: self.setup.project(matrix)?,
            secrets: with_engine!(self.setup.curve, E => secrets::<E>(self, matrix.rows())),
        })
    }

    /// s and t.
    fn scalars<E: Engine>(&self) -> [Zeroizing<Vec<E::ScalarField>>; 2] {
        let halves: [&[u8]; 2] = self.secrets.split_at(self.secrets.len() / 2).into();
        let decode = |scalar| decode_field(scalar).expect("secrets are canonical");
        halves.map(|half| Zeroizing::new(half.chunks(SCALAR_BYTES).map(decode).collect()))
    }
}

/// Reserves the whole size at once, as growing would leave copies behind.
fn encode<F: PrimeField>(scalars: impl Iterator<Item = F>, n: usize) -> Zeroizing<Vec<u8>> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(2 * n * SCALAR_BYTES));
    scalars.for_each(|scalar| encode_field(&scalar, &mut bytes));
    bytes
}

impl fmt::Debug for MasterKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MasterKey").field("setup", &self.setup).finish_non_exhaustive()
    }
}
