//! A model as keys.

use scotopic_protocol::file;
use scotopic_protocol::limits::{MAX_DIMENSION, MAX_ENTRIES, MAX_KEYS};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{self, Bounds, Ciphertext, Function, KeyOptions, KeySet, MasterKey, Matrix, PublicKey};

use crate::{Error, Model, Schema};

/// What a data owner needs. Its file is a public key's and then a features file.
#[derive(Clone, Debug)]
pub struct Encryptor {
    key: PublicKey,
    schema: Schema,
}

impl Encryptor {
    pub fn from_bytes(bytes: &[u8]) -> Result<Encryptor, Error> {
        let (_, key, features) = file::split(bytes)?;
        let key = PublicKey::from_bytes(key)?;
        if features.is_empty() {
            return Err(Error::Data(
                "this public key is for integer vectors, and does not say how to encode a sample".into(),
            ));
        }
        match Schema::from_bytes(features)? {
            (header, schema) if header == key.header() && schema.features() + 1 == key.n() => {
                Ok(Encryptor { key, schema })
            }
            _ => Err(Error::Data("its features are not those of its key".into())),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok([self.key.to_bytes(), self.schema.to_bytes(self.key.header())?].concat())
    }

    pub fn key(&self) -> &PublicKey {
        &self.key
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn encrypt(&self, sample: &[f32]) -> Result<Ciphertext, Error> {
        let x = self.schema.encode(sample)?;
        Ok(self.key.encrypt(&x, &x)?)
    }
}

/// What the key authority hands out.
#[derive(Debug)]
#[non_exhaustive]
pub struct Issued {
    /// Classifying never needs it.
    pub master_key: MasterKey,
    pub encryptor: Encryptor,
    /// For the appliance: the first layer as a projection, and a key for each class.
    pub set: KeySet,
}

impl Model {
    /// Why an appliance could not run it, if it could not.
    pub fn excess(&self) -> Option<String> {
        let (features, hidden) = (self.schema().features(), self.projection().len());
        let sizes = [
            ("features", features, MAX_DIMENSION - 1),
            ("hidden units", hidden, MAX_DIMENSION),
            ("weights in its first layer", (features + 1) * hidden, MAX_ENTRIES),
            ("classes", self.diagonals().len(), MAX_KEYS),
        ];
        let (what, size, most) = sizes.into_iter().find(|(_, size, most)| size > most)?;
        Some(format!("the model has {size} {what}, and an appliance takes at most {most}"))
    }

    fn functions(&self) -> Result<Vec<Function>, scotopic_schemes::Error> {
        self.diagonals().iter().map(|row| Function::diagonal(row)).collect()
    }

    /// See [`qf::exposure`].
    pub fn exposure(&self) -> Option<String> {
        qf::exposure(&self.functions().ok()?, self.schema().features())
    }

    /// The default bound on a score. In constant time it is public, so it shows only the bits of the true one.
    pub fn result_bound(&self, constant_time: bool) -> u64 {
        if constant_time { self.score_bound().next_power_of_two() } else { self.score_bound() }
    }

    /// Makes a new set-up.
    pub fn issue(&self, curve: Curve, constant_time: bool, result_bound: Option<u64>) -> Result<Issued, Error> {
        if let Some(excess) = self.excess() {
            return Err(Error::Setting(excess));
        }
        let (matrix, functions) = (Matrix::from_rows(self.projection())?, self.functions()?);
        let bound = self.input().bound.into();
        let master_key = MasterKey::generate(curve, matrix.columns(), Bounds { x: bound, y: bound })?;
        let weight_bits =
            functions.iter().flat_map(Function::terms).fold(1, |all, (.., weight)| all | weight.unsigned_abs());
        let options = KeyOptions {
            result_bound: Some(result_bound.unwrap_or(self.result_bound(constant_time))),
            weight_bound: Some(u32::MAX >> weight_bits.leading_zeros()),
            constant_time,
        };
        let projected = master_key.project(&matrix)?;
        let keys = functions
            .iter()
            .map(|function| projected.function_key_with(function, options))
            .collect::<Result<_, _>>()?;
        let set = KeySet { projection: Some(master_key.projection(&matrix, constant_time)?), keys };
        Ok(Issued {
            encryptor: Encryptor { key: master_key.public_key(), schema: self.schema().clone() },
            master_key,
            set,
        })
    }
}
