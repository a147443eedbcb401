//! Databases, and encrypted distances to their rows.

use pyo3::prelude::*;
use rand::rngs::OsRng;
use scotopic_paillier_host::database::{self, Layout};
use scotopic_paillier_host::{BigUint, distances};

use crate::client::{Client, KeyArgument};
use crate::paillier::{Number, PaillierPrivateKey, PaillierPublicKey, detached, numbers, refusal};

/// Integers, and the power of ten that they are over.
type Distances = (Vec<BigUint>, usize);

#[pyfunction]
pub fn build_database(
    py: Python,
    values: Vec<Number>,
    columns: usize,
    names: Vec<String>,
    decimals: Option<usize>,
    constant_time: bool,
    recipients: Vec<PyRef<PaillierPublicKey>>,
) -> PyResult<Vec<u8>> {
    let recipients = recipients.iter().map(|key| key.0.clone()).collect();
    let options = database::Options { decimals, constant_time, recipients, names };
    detached(py, || Ok(database::build(&numbers(values), columns, &options, &mut OsRng)?.to_vec()))
}

#[pyfunction]
pub fn database_shape(file: &[u8]) -> PyResult<(usize, usize)> {
    Layout::parse(file).map(|layout| (layout.rows, layout.columns)).map_err(refusal)
}

#[pyfunction]
pub fn database_names(py: Python, client: &Client, database: KeyArgument) -> PyResult<Vec<String>> {
    detached(py, || database::names(database.key(), &client.0))
}

#[pyfunction]
pub fn unmask(py: Python, database: &[u8], share: &[u8]) -> PyResult<Distances> {
    detached(py, || distances::unmask(database, share)).map(|all| (all.values, all.decimals))
}

#[pyclass(frozen)]
pub struct DistanceReply(distances::Opened);

#[pymethods]
impl DistanceReply {
    /// The options are the decimals, and the flags `masked`, `constant_time` and `deterministic`.
    #[new]
    fn new(
        py: Python,
        client: &Client,
        database: KeyArgument,
        key: &PaillierPrivateKey,
        query: Vec<Number>,
        options: (Option<usize>, bool, bool, bool),
    ) -> PyResult<Self> {
        let ((decimals, masked, constant_time, deterministic), query) = (options, numbers(query));
        let options = distances::Options { decimals, masked, constant_time, deterministic, unpacked: false };
        detached(py, || distances::ask(&client.0, database.key(), &key.0, &query, options, &mut OsRng)).map(Self)
    }

    fn distances(&self) -> PyResult<Distances> {
        self.0.distances().map(|all| (all.values, all.decimals)).map_err(refusal)
    }

    fn nearest(&self, k: usize) -> PyResult<Vec<usize>> {
        self.0.distances().map(|all| all.nearest(k)).map_err(refusal)
    }

    fn share(&self) -> PyResult<Vec<u8>> {
        self.0.to_share().map_err(refusal)
    }
}
