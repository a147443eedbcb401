//! A model as keys.

use rand::rngs::OsRng;
use rand::{CryptoRng, RngCore};
use scotopic_protocol::file;
use scotopic_protocol::limits::{
    MAX_BODY_BYTES, MAX_DENSE_DIMENSION, MAX_DENSE_ENTRIES, MAX_DIMENSION, MAX_KEYS, MAX_RESULT_BOUND,
};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{self, Bounds, Function, KeyOptions, KeySet, MasterKey, Matrix};
use zeroize::Zeroizing;

use crate::{Encryptor, Error, Form, Model, Schema, Task};

/// The choices in making a model's keys. The defaults are the safe ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keygen {
    /// Of a new set-up. A master key that exists keeps its own.
    pub curve: Curve,
    pub constant_time: bool,
    /// In place of [`Model::result_bound`].
    pub result_bound: Option<u64>,
    /// Puts the first layer in the public key and not in the set. Data owners then apply it in the clear.
    pub public_projection: bool,
}

impl Default for Keygen {
    fn default() -> Keygen {
        Keygen { curve: Curve::RECOMMENDED, constant_time: true, result_bound: None, public_projection: false }
    }
}

/// A master key, and the samples that its ciphertexts stand for. Its file is a master key's and then a features file.
#[derive(Debug)]
pub struct Authority {
    pub master_key: MasterKey,
    /// A master key from elsewhere has none.
    pub schema: Option<Schema>,
}

impl Authority {
    pub fn from_bytes(bytes: &[u8]) -> Result<Authority, Error> {
        let features = Some(file::split(bytes)?.2).filter(|rest| !rest.is_empty());
        let (master_key, schema) = (MasterKey::from_bytes(bytes)?, features.map(Schema::from_bytes).transpose()?);
        Ok(Authority { master_key, schema: schema.map(|(_, schema)| schema) })
    }
}

/// What the key authority hands out.
#[derive(Debug)]
#[non_exhaustive]
pub struct Issued {
    /// Classifying never needs it.
    pub master_key: MasterKey,
    pub encryptor: Encryptor,
    /// For the appliance: the first layer as a projection unless it is public, and a key for each class.
    pub set: KeySet,
}

impl Issued {
    /// The file that [`Authority`] reads.
    pub fn authority_file(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let features = self.encryptor.schema.to_bytes(self.master_key.header())?;
        Ok([&self.master_key.to_bytes()[..], &features].concat().into())
    }
}

impl Model {
    /// Why an appliance could not run it, if it could not.
    pub fn excess(&self) -> Option<String> {
        let (features, hidden) = (self.schema().features(), self.projection().len());
        let dense = if hidden == 0 { features } else { 0 };
        let sizes = [
            ("features", features, MAX_DIMENSION - 1),
            ("hidden units", hidden, MAX_DIMENSION),
            ("weights in its first layer", (features + 1) * hidden, MAX_DENSE_ENTRIES),
            (if self.forms().is_empty() { "classes" } else { "scores" }, self.outputs(), MAX_KEYS),
            ("features in its products", dense, MAX_DENSE_DIMENSION - 1),
            ("weights", self.outputs() * (dense + 1).pow(2), (MAX_BODY_BYTES - (MAX_KEYS << 9)) / 4),
        ];
        let (what, size, most) = sizes.into_iter().find(|(_, size, most)| size > most)?;
        Some(format!("the model has {size} {what}, and an appliance takes at most {most}"))
    }

    fn functions(&self) -> Result<Vec<Function>, scotopic_schemes::Error> {
        match self.projection().is_empty() {
            true => self.forms().iter().map(|form| Function::dense(&Matrix::from_rows(&form.matrix())?)).collect(),
            false => self.diagonals().iter().map(|row| Function::diagonal(row)).collect(),
        }
    }

    /// Of any coordinate of x.
    fn input_bound(&self) -> u64 {
        let levels = self.input().levels.iter().flatten().map(|level| level.unsigned_abs().next_power_of_two());
        levels.fold(self.input().bound.into(), u32::max).into()
    }

    /// See [`qf::exposure`].
    pub fn exposure(&self) -> Option<String> {
        let linear = |Form(rows): &Form| Function::diagonal(&rows[0]);
        let functions = match self.forms().iter().all(Form::is_linear) && !self.forms().is_empty() {
            true => self.forms().iter().map(linear).collect(),
            false => self.functions(),
        };
        qf::exposure(&functions.ok()?, self.schema().features())
    }

    /// The default bound on a score. It is public, so it shows only the bits of the true one.
    pub fn result_bound(&self) -> u64 {
        self.score_bound().next_power_of_two()
    }

    /// Makes a new set-up.
    pub fn issue(&self, choices: Keygen) -> Result<Issued, Error> {
        self.issue_with(choices, &mut OsRng)
    }

    /// As [`Model::issue`]. A seeded `rng` suits tests and benchmarks only.
    pub fn issue_with(&self, choices: Keygen, rng: &mut (impl RngCore + CryptoRng)) -> Result<Issued, Error> {
        self.check_size()?;
        let (n, bound) = (self.schema().features() + 1, self.input_bound());
        let master_key = MasterKey::generate_with(choices.curve, n, Bounds { x: bound, y: bound }, rng)?;
        self.issue_under(Authority { master_key, schema: None }, choices)
    }

    fn check_size(&self) -> Result<(), Error> {
        self.excess().map_or(Ok(()), |excess| Err(Error::Setting(excess)))
    }

    /// Makes keys for the ciphertexts of a set-up that exists, if they mean the same to this model.
    pub fn issue_under(&self, Authority { master_key, schema }: Authority, choices: Keygen) -> Result<Issued, Error> {
        self.check_size()?;
        let (n, bound) = (self.schema().features() + 1, self.input_bound());
        if master_key.n() != n || master_key.bounds().iter().any(|own| own.x.min(own.y) < bound) {
            let fault = format!("the model needs a master key of dimension {n}, with a bound of at least {bound}");
            return Err(Error::Setting(fault));
        } else if schema.is_some_and(|schema| !schema.agrees_with(self.schema())) {
            let fault = "the master key is for a model with other features, ranges or classes, whose ciphertexts \
                this one would misread; train it with --public-key, or make a new master key";
            return Err(Error::Setting(fault.into()));
        }
        let result_bound = choices.result_bound.unwrap_or_else(|| self.result_bound());
        if result_bound > MAX_RESULT_BOUND {
            let fault = "a score may be at most 2^54; give a result bound that the real scores keep to";
            return Err(Error::Setting(fault.into()));
        }
        if choices.public_projection && !self.forms().is_empty() {
            return Err(Error::Setting("this model has no first layer to show, only the weights themselves".into()));
        }
        let functions = self.functions()?;
        // All classes share one bound, so that none shows the size of its own weights.
        let heaviest = functions.iter().flat_map(Function::terms).map(|(.., weight)| weight.unsigned_abs()).max();
        let options = KeyOptions {
            result_bound: Some(result_bound),
            weight_bound: Some(heaviest.unwrap_or(1).next_power_of_two()),
            constant_time: choices.constant_time,
        };
        let matrix = (!self.projection().is_empty()).then(|| Matrix::from_rows(self.projection())).transpose()?;
        let projected = matrix.as_ref().map(|matrix| master_key.project(matrix)).transpose()?;
        let projected = projected.as_ref().unwrap_or(&master_key);
        let keys = functions
            .iter()
            .map(|function| projected.function_key_with(function, options))
            .collect::<Result<_, _>>()?;
        let is_secret = choices.constant_time && !choices.public_projection;
        let projection = matrix.map(|matrix| master_key.projection(&matrix, is_secret)).transpose()?;
        let (key, public, secret) = match choices.public_projection {
            true => (projected.public_key(), projection, None),
            false => (master_key.public_key(), None, projection),
        };
        let encryptor = Encryptor { key, schema: self.schema().clone(), projection: public };
        Ok(Issued {
            master_key,
            encryptor,
            set: KeySet { projection: secret, keys, is_unranked: self.schema().task() != Task::Classes },
        })
    }
}
