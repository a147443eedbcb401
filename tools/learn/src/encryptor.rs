//! A model's public key.

use rand::rngs::OsRng;
use rand::{CryptoRng, RngCore};
use scotopic_protocol::file;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, Matrix, Projection, PublicKey};

use crate::{Error, Schema};

/// What a data owner needs. Its file is a public key's, a features file, and then the projection's if that is public.
#[derive(Clone, Debug)]
pub struct Encryptor {
    /// For x, or for P x if there is a projection.
    pub(crate) key: PublicKey,
    pub(crate) schema: Schema,
    pub(crate) projection: Option<Projection>,
}

fn rows(projection: &Projection) -> Vec<Vec<i64>> {
    let view = projection.view();
    let weights = Vec::from_iter(view.weights.iter().map(i64::from));
    weights.chunks(view.shape.columns).map(Vec::from).collect()
}

/// Whether it gives the key's vectors. A projected set-up's id is a hash of the weights, so damage to them shows here.
fn leads_to(projection: &Projection, key: &PublicKey) -> Result<bool, Error> {
    let (header, matrix) = (projection.view().header, Matrix::from_rows(&rows(projection))?);
    let curve = Curve::of(header)?;
    let shape = Projection::new(curve, header.setup, &matrix, false)?.view().shape;
    Ok(curve.header(shape.projected) == key.header() && shape.rows == key.n())
}

impl Encryptor {
    pub fn from_bytes(bytes: &[u8]) -> Result<Encryptor, Error> {
        let (_, key, rest) = file::split(bytes)?;
        let key = PublicKey::from_bytes(key)?;
        if rest.is_empty() {
            return Err(Error::Data(
                "this public key is for integer vectors, and does not say how to encode a sample".into(),
            ));
        }
        let (_, features, rest) = file::split(rest)?;
        let (header, schema) = Schema::from_bytes(features)?;
        let projection = (!rest.is_empty()).then(|| Projection::from_bytes(rest.into())).transpose()?;
        let (expected, columns) = match &projection {
            None => (key.header(), key.n()),
            Some(projection) if leads_to(projection, &key)? => {
                (projection.view().header, projection.view().shape.columns)
            }
            Some(_) => return Err(Error::Data("its projection is damaged, or is not that of its key".into())),
        };
        if header != expected || schema.features() + 1 != columns {
            return Err(Error::Data("its features are not those of its key".into()));
        }
        Ok(Encryptor { key, schema, projection })
    }

    /// The features keep the header of the set-up before any projection. So a file that has lost its projection is
    /// refused, even if there are as many hidden units as coordinates.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let header = self.projection.as_ref().map_or(self.key.header(), |projection| projection.view().header);
        let projection = self.projection.as_ref().map_or(&[][..], Projection::as_bytes);
        Ok([&self.key.to_bytes(), &self.schema.to_bytes(header)?, projection].concat())
    }

    pub fn key(&self) -> &PublicKey {
        &self.key
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Whether it holds the model's first layer, and so encrypts one value for each hidden unit.
    pub fn has_projection(&self) -> bool {
        self.projection.is_some()
    }

    pub fn encrypt(&self, sample: &[f32]) -> Result<Ciphertext, Error> {
        self.encrypt_with(sample, &mut OsRng)
    }

    /// As [`Encryptor::encrypt`]. A seeded `rng` suits tests and benchmarks only.
    pub fn encrypt_with(&self, sample: &[f32], rng: &mut (impl RngCore + CryptoRng)) -> Result<Ciphertext, Error> {
        let mut x = self.schema.encode(sample)?;
        if let Some(projection) = &self.projection {
            x = rows(projection).iter().map(|row| crate::form::dot(row, &x)).collect();
        }
        Ok(self.key.encrypt_with(&x, &x, rng)?)
    }
}
