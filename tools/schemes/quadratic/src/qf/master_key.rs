//! The key authority: set-up and key generation.

use std::fmt;

use rand_core::{CryptoRngCore, OsRng};
use rayon::prelude::*;
use scotopic_protocol::limits::MAX_RESULT_BOUND;
use scotopic_protocol::{Header, Kind, SetupId, file};
use zeroize::Zeroizing;

use super::matrix::check_dimension;
use super::setup::Setup;
use super::{Bounds, Function, FunctionKey, KeyOptions, Matrix, PublicKey};
use crate::ark::with_engine;
use crate::backend::{Backend, Bases, SCALAR_BYTES, Scalar};
use crate::cores::on_all_cores;
use crate::error::same_dimension;
use crate::{Curve, Error};

/// The secret vectors s and t. Whoever holds them can decrypt everything.
pub struct MasterKey {
    pub(super) setup: Setup,
    /// The same, except that after a projection its bounds show nothing of the matrix but its rounded weight bound.
    declared: Setup,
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
        fn draw<B: Backend>(n: usize, rng: &mut dyn CryptoRngCore) -> Zeroizing<Vec<u8>> {
            encode((0..2 * n).map(|_| B::Scalar::random(rng)), n)
        }
        check_dimension("the dimension", n)?;
        for bound in [bounds.x, bounds.y] {
            if !(1..=MAX_RESULT_BOUND).contains(&bound) {
                return Err(Error::InputBound(bound));
            }
        }
        let mut id = SetupId::UNKNOWN;
        rng.fill_bytes(&mut id.0);
        let setup = Setup { curve, id, bounds: vec![bounds; n] };
        Ok(MasterKey { declared: setup.clone(), setup, secrets: with_engine!(curve, E => draw::<E>(n, rng)) })
    }

    /// A model's master key is followed by its features, which this leaves unread.
    pub fn from_bytes(bytes: &[u8]) -> Result<MasterKey, Error> {
        fn canonical<B: Backend>(scalar: &[u8]) -> bool {
            B::Scalar::decode(scalar).is_some()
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
        Ok(MasterKey { declared: setup.clone(), setup, secrets })
    }

    /// A projected key's file has the bounds that constant-time keys follow from, which may be looser than its own.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new(self.declared.write(Kind::MasterKey, &self.secrets))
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
        fn points<B: Backend>(master: &MasterKey) -> Vec<u8> {
            let [s, t] = master.scalars::<B>();
            let (g1_s, g2_t) = on_all_cores(|| rayon::join(|| B::G1::multiples(&s), || B::G2::multiples(&t)));
            g1_s.into_iter().zip(g2_t).flat_map(|(s, t)| [s, t]).flatten().collect()
        }
        PublicKey::new(self.setup.clone(), with_engine!(self.setup.curve, E => points::<E>(self)))
    }

    /// The constant-time key that reveals `function`; see [`KeyOptions::result_bound`].
    pub fn function_key(&self, function: &Function, result_bound: Option<u64>) -> Result<FunctionKey, Error> {
        self.function_key_with(function, KeyOptions { result_bound, ..KeyOptions::default() })
    }

    /// As [`MasterKey::function_key`], for a key whose time shows something of `function` and of its results.
    pub fn variable_time_key(&self, function: &Function, result_bound: Option<u64>) -> Result<FunctionKey, Error> {
        self.function_key_with(function, KeyOptions { result_bound, ..KeyOptions::VARIABLE_TIME })
    }

    /// The key that reveals `function`.
    pub fn function_key_with(&self, function: &Function, options: KeyOptions) -> Result<FunctionKey, Error> {
        fn point<B: Backend>(master: &MasterKey, function: &Function) -> Vec<u8> {
            let [s, t] = master.scalars::<B>();
            let terms = function.stored().map(|(i, j, weight)| s[i] * t[j] * Scalar::of(weight.into()));
            let exponent = Zeroizing::new([Scalar::total(terms)]);
            B::G2::multiples(&*exponent).remove(0)
        }
        same_dimension("the function's dimension", self.n(), function.n())?;
        let policy = options.policy(function, &self.setup, &self.declared)?;
        let point = Zeroizing::new(with_engine!(self.setup.curve, E => point::<E>(self, function)));
        FunctionKey::from_bytes(function.write_key(self.setup.header(), policy, &point)?)
    }

    /// The master key for ciphertexts that have been projected by the same matrix.
    pub fn project(&self, matrix: &Matrix) -> Result<MasterKey, Error> {
        fn secrets<B: Backend>(master: &MasterKey, rows: &[Vec<i32>]) -> Zeroizing<Vec<u8>> {
            let vectors = master.scalars::<B>();
            let dot = |k: usize| {
                let terms = rows[k % rows.len()].iter().zip(vectors[k / rows.len()].iter());
                Scalar::total(terms.map(|(&weight, &secret)| secret * Scalar::of(weight.into())))
            };
            let products: Zeroizing<Vec<B::Scalar>> =
                Zeroizing::new(on_all_cores(|| (0..2 * rows.len()).into_par_iter().map(dot).collect()));
            encode(products.iter().copied(), rows.len())
        }
        Ok(MasterKey {
            setup: self.setup.project(matrix)?,
            declared: self.declared.project_publicly(matrix)?,
            secrets: with_engine!(self.setup.curve, E => secrets::<E>(self, matrix.rows())),
        })
    }

    /// s and t.
    fn scalars<B: Backend>(&self) -> [Zeroizing<Vec<B::Scalar>>; 2] {
        let halves: [&[u8]; 2] = self.secrets.split_at(self.secrets.len() / 2).into();
        let decode = |scalar| B::Scalar::decode(scalar).expect("secrets are canonical");
        halves.map(|half| Zeroizing::new(half.chunks(SCALAR_BYTES).map(decode).collect()))
    }
}

/// Reserves the whole size at once, as growing would leave copies behind.
fn encode(scalars: impl Iterator<Item = impl Scalar>, n: usize) -> Zeroizing<Vec<u8>> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(2 * n * SCALAR_BYTES));
    scalars.for_each(|scalar| scalar.encode(&mut bytes));
    bytes
}

impl fmt::Debug for MasterKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MasterKey").field("setup", &self.setup).finish_non_exhaustive()
    }
}
