//! Paillier's keys and arrays, and wide modular arithmetic. A plain array crosses as its shape, a flat list
//! and the names of its columns.

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use rand::rngs::OsRng;
use scotopic_paillier_host::{self as host, Array, BigInt, BigUint, Calculator, Encoding, Error, Randomness, modular};

use crate::client::{Client, KeyArgument, failure};
use crate::interpreter::{Progress, detach, invalid};

/// Values for each core, between two looks at whether to stop.
const SHARE: usize = 32;

pub fn refusal(error: Error) -> PyErr {
    match error {
        Error::Overflow(cause) => PyOverflowError::new_err(cause),
        Error::Appliance(cause) => cause.downcast().map_or_else(invalid, |cause| failure(*cause)),
        other => invalid(other),
    }
}

pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    detach(py, work)?.map_err(refusal)
}

#[derive(FromPyObject, IntoPyObject)]
pub enum Number {
    Integer(BigInt),
    Float(f64),
}

impl From<Number> for host::Number {
    fn from(number: Number) -> host::Number {
        match number {
            Number::Integer(integer) => host::Number::Integer(integer),
            Number::Float(float) => host::Number::Float(float),
        }
    }
}

pub fn numbers(values: Vec<Number>) -> Vec<host::Number> {
    values.into_iter().map(Into::into).collect()
}

type Plain = (Vec<usize>, Vec<Number>, Vec<String>);

fn plain((shape, values, names): Plain) -> Result<host::Plain, Error> {
    host::Plain::new(shape, numbers(values))?.with_names(names)
}

fn values(decrypted: host::Decrypted) -> Result<Vec<Number>, Error> {
    let value = |number: &host::Number| match number {
        host::Number::Integer(integer) => Number::Integer(integer.clone()),
        host::Number::Float(float) => Number::Float(*float),
    };
    Ok(decrypted.to_plain()?.values().iter().map(value).collect())
}

#[pyclass(frozen)]
pub struct PaillierPublicKey(pub host::PublicKey);

#[pymethods]
impl PaillierPublicKey {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        host::PublicKey::from_bytes(file).map(Self).map_err(refusal)
    }

    #[staticmethod]
    fn from_modulus(n: BigUint) -> PyResult<Self> {
        host::PublicKey::new(n).map(Self).map_err(refusal)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_json().into()
    }

    fn n(&self) -> BigUint {
        self.0.n().clone()
    }

    fn weakness(&self) -> Option<String> {
        self.0.weakness()
    }

    fn encrypt(
        &self,
        py: Python,
        client: Option<&Client>,
        values: Plain,
        encoding: (Option<Number>, Option<u32>, Option<usize>),
        progress: &Progress,
    ) -> PyResult<PaillierArray> {
        let (bound, precision, slots) = encoding;
        let encoding = Encoding { bound: bound.map(Into::into), precision, slots };
        let on_host = |all: &[BigUint]| progress.each(all, SHARE, |part| Ok(self.0.encrypt(part, &mut OsRng)));
        let array = detached(py, || match client {
            Some(client) => encoding.encrypt_on(&client.0, &self.0, &plain(values)?),
            None => encoding.encrypt(&self.0, &plain(values)?, on_host),
        });
        array.map(PaillierArray)
    }

    fn adopt(&self, shape: Vec<usize>, ciphertexts: Vec<BigUint>, exponent: i32) -> PyResult<PaillierArray> {
        Array::new(self.0.clone(), shape, exponent, None, ciphertexts).map(PaillierArray).map_err(refusal)
    }
}

#[pyclass(frozen)]
pub struct PaillierPrivateKey(pub host::PrivateKey);

#[pymethods]
impl PaillierPrivateKey {
    #[new]
    fn new(py: Python, file: &[u8]) -> PyResult<Self> {
        detached(py, || host::PrivateKey::from_bytes(file)).map(Self)
    }

    #[staticmethod]
    fn generate(py: Python, bits: usize) -> PyResult<Self> {
        detached(py, || host::PrivateKey::generate(bits, &mut OsRng)).map(Self)
    }

    #[staticmethod]
    fn from_factors(py: Python, p: BigUint, q: BigUint) -> PyResult<Self> {
        detached(py, || host::PrivateKey::new(host::PublicKey::new(&p * &q)?, p, q)).map(Self)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_json().as_bytes().into()
    }

    fn to_binary(&self) -> PyResult<Vec<u8>> {
        self.0.to_binary().map(|file| file.to_vec()).map_err(refusal)
    }

    fn public_key(&self) -> PaillierPublicKey {
        PaillierPublicKey(self.0.public().clone())
    }

    fn decrypt(&self, py: Python, array: &PaillierArray, progress: &Progress) -> PyResult<Vec<Number>> {
        let array = &array.0;
        array.check_key(self.0.public()).map_err(refusal)?;
        detached(py, || {
            values(array.decode(progress.each(array.ciphertexts(), 4 * SHARE, |part| self.0.decrypt(part))?)?)
        })
    }
}

#[pyclass(frozen)]
pub struct PaillierArray(Array);

/// The appliance, unless it is this host that computes, and the precision.
type Settings<'a> = (Option<PyRef<'a, Client>>, Option<u32>);

/// The Python beside it re-randomises a result once that leaves.
fn calculate(
    py: Python,
    (client, precision): Settings,
    work: impl FnOnce(Calculator) -> Result<Array, Error> + Send,
) -> PyResult<PaillierArray> {
    let (client, randomness) = (client.as_ref().map(|client| &client.0), Randomness::Inherited);
    detached(py, || work(Calculator { appliance: client.map(|client| client as _), randomness, precision }))
        .map(PaillierArray)
}

#[pymethods]
impl PaillierArray {
    #[new]
    fn new(file: &[u8], key: Option<&PaillierPublicKey>) -> PyResult<Self> {
        Array::from_bytes(file, key.map(|key| &key.0)).map(Self).map_err(refusal)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().map_err(refusal)
    }

    fn public_key(&self) -> PaillierPublicKey {
        PaillierPublicKey(self.0.key().clone())
    }

    fn shape(&self) -> Vec<usize> {
        self.0.shape().into()
    }

    fn names(&self) -> Vec<String> {
        self.0.names().into()
    }

    /// With names that stay out of its file.
    fn named(&self, names: Vec<String>) -> Self {
        Self(self.0.clone().with_names(&names).hiding_names())
    }

    fn named_as(&self, other: &PaillierArray) -> Self {
        Self(self.0.clone().named_as(&other.0))
    }

    fn slots(&self) -> usize {
        self.0.slots()
    }

    fn exponent(&self) -> i32 {
        self.0.exponent()
    }

    fn spare_bits(&self) -> Option<u64> {
        self.0.spare_bits()
    }

    fn ciphertexts(&self) -> Vec<BigUint> {
        self.0.ciphertexts().into()
    }

    fn with_bound(&self, bound: Number) -> PyResult<Self> {
        self.0.clone().with_bound(&bound.into()).map(Self).map_err(refusal)
    }

    fn take(&self, positions: Vec<usize>, shape: Vec<usize>) -> PyResult<Self> {
        self.0.take(&positions, shape).map(Self).map_err(refusal)
    }

    fn decrypt(&self, py: Python, client: &Client, key: KeyArgument) -> PyResult<Vec<Number>> {
        detached(py, || values(self.0.decrypt(&client.0, key.key())?))
    }

    fn add(&self, py: Python, settings: Settings, other: &PaillierArray) -> PyResult<Self> {
        calculate(py, settings, |calculator| calculator.add(&self.0, &other.0))
    }

    fn add_plain(&self, py: Python, settings: Settings, other: Plain) -> PyResult<Self> {
        calculate(py, settings, |calculator| calculator.add_plain(&self.0, &plain(other)?))
    }

    fn multiply(&self, py: Python, settings: Settings, other: Plain) -> PyResult<Self> {
        calculate(py, settings, |calculator| calculator.multiply(&self.0, &plain(other)?))
    }

    fn dot(&self, py: Python, settings: Settings, other: Plain) -> PyResult<Self> {
        calculate(py, settings, |calculator| calculator.dot(&self.0, &plain(other)?))
    }

    fn rerandomise(&self, py: Python, progress: &Progress) -> PyResult<Self> {
        let fresh = |part: &[BigUint]| Ok::<_, Error>(self.0.key().rerandomise(part, &mut OsRng));
        detached(py, || self.0.with_ciphertexts(progress.each(self.0.ciphertexts(), SHARE, fresh)?)).map(Self)
    }
}

#[pyfunction]
pub fn modular_arithmetic(
    py: Python,
    client: &Client,
    power: bool,
    modulus: BigInt,
    a: Vec<BigInt>,
    b: Vec<BigInt>,
) -> PyResult<Vec<BigUint>> {
    detached(py, || if power { modular::power } else { modular::multiply }(&client.0, &modulus, &a, &b))
}
