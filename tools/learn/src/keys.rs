//! A model as keys.

use scotopic_protocol::file;
use scotopic_protocol::limits::{MAX_DIMENSION, MAX_ENTRIES, MAX_KEYS};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{self, Bounds, Ciphertext, Function, KeyOptions, KeySet, MasterKey, Matrix, PublicKey};
use zeroize::Zeroizing;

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
    /// For the appliance: the first layer as a projection, and a key for each class.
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

    /// The default bound on a score. It is public, so it shows only the bits of the true one.
    pub fn result_bound(&self) -> u64 {
        self.score_bound().next_power_of_two()
    }

    /// Makes a new set-up.
    pub fn issue(&self, curve: Curve, constant_time: bool, result_bound: Option<u64>) -> Result<Issued, Error> {
        self.check_size()?;
        let bound = self.input().bound.into();
        let master_key = MasterKey::generate(curve, self.schema().features() + 1, Bounds { x: bound, y: bound })?;
        self.issue_under(Authority { master_key, schema: None }, constant_time, result_bound)
    }

    fn check_size(&self) -> Result<(), Error> {
        self.excess().map_or(Ok(()), |excess| Err(Error::Setting(excess)))
    }

    /// Makes keys for the ciphertexts of a set-up that exists, if they mean the same to this model.
    pub fn issue_under(
        &self,
        Authority { master_key, schema }: Authority,
        constant_time: bool,
        result_bound: Option<u64>,
    ) -> Result<Issued, Error> {
        self.check_size()?;
        let (n, bound) = (self.schema().features() + 1, u64::from(self.input().bound));
        if master_key.n() != n || master_key.bounds().iter().any(|own| own.x.min(own.y) < bound) {
            let fault = format!("the model needs a master key of dimension {n}, with a bound of at least {bound}");
            return Err(Error::Setting(fault));
        } else if schema.is_some_and(|schema| !schema.agrees_with(self.schema())) {
            let fault = "the master key is for a model with other features, ranges or classes, whose ciphertexts \
                this one would misread; train it with --public-key, or make a new master key";
            return Err(Error::Setting(fault.into()));
        }
        let (matrix, functions) = (Matrix::from_rows(self.projection())?, self.functions()?);
        let weight_bits =
            functions.iter().flat_map(Function::terms).fold(1, |all, (.., weight)| all | weight.unsigned_abs());
        let options = KeyOptions {
            result_bound: Some(result_bound.unwrap_or(self.result_bound())),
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
