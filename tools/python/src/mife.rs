//! Multi-input inner products.

use pyo3::prelude::*;
use rand::rngs::OsRng;
use scotopic_paillier_host::mife::{self, MasterKey, Parameters, Record};
use scotopic_paillier_host::{BigInt, files};

use crate::client::{Client, KeyArgument};
use crate::interpreter::invalid;
use crate::paillier::{detached, refusal};

#[pyclass(frozen)]
pub struct MifeMasterKey(MasterKey);

#[pymethods]
impl MifeMasterKey {
    #[new]
    fn new(py: Python, file: &[u8]) -> PyResult<Self> {
        detached(py, || MasterKey::from_bytes(file)).map(Self)
    }

    #[staticmethod]
    fn generate(py: Python, bits: usize, users: usize, length: usize, bound: u64, weight_bound: u64) -> PyResult<Self> {
        let parameters = Parameters { users, length, bound, weight_bound };
        detached(py, || MasterKey::generate(bits, parameters, &mut OsRng)).map(Self)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().map(|file| file.to_vec()).map_err(refusal)
    }

    fn shape(&self) -> (usize, usize) {
        (self.0.parameters().users, self.0.parameters().length)
    }

    fn weakness(&self) -> Option<String> {
        self.0.modulus().weakness()
    }

    fn user_key(&self, py: Python, user: usize) -> PyResult<Vec<u8>> {
        detached(py, || Ok(self.0.user_key(user)?.to_vec()))
    }

    fn function_key(&self, py: Python, round: u64, weights: Vec<BigInt>) -> PyResult<Vec<u8>> {
        detached(py, || Ok(self.0.function_key(round, &weights)?.to_vec()))
    }
}

/// `kind` is the name that the file's header must have.
#[pyfunction]
pub fn check_mife_file(kind: &str, file: &[u8]) -> PyResult<()> {
    let parsed = match kind {
        files::EncryptionKey::NAME => files::EncryptionKey::parse(file).map(drop),
        files::FunctionKey::NAME => files::FunctionKey::parse(file).map(drop),
        _ => files::UserCiphertext::parse(file).map(drop),
    };
    parsed.map_err(invalid)
}

#[pyfunction]
pub fn mife_encrypt(
    py: Python,
    client: Option<&Client>,
    key: KeyArgument,
    round: u64,
    x: Vec<BigInt>,
) -> PyResult<Vec<u8>> {
    let record = Record::of_this_account();
    match (client, &key) {
        (Some(client), _) => detached(py, || mife::encrypt(&client.0, key.key(), round, &x, &record)),
        (None, KeyArgument::File(file)) => detached(py, || mife::encrypt_on_host(file, round, &x, &record, &mut OsRng)),
        (None, KeyArgument::Stored(_)) => Err(invalid("a stored key needs its appliance")),
    }
}

#[pyfunction]
pub fn mife_decrypt(py: Python, client: &Client, key: KeyArgument, ciphertexts: &[u8]) -> PyResult<BigInt> {
    detached(py, || mife::decrypt(&client.0, key.key(), &[ciphertexts]))
}
