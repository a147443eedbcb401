//! The quadratic scheme's keys and ciphertexts. Long work lets other Python threads run.

use pyo3::prelude::*;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{self, Bounds, Function, KeyOptions, KeySet, Matrix};

use crate::interpreter::{detach, invalid};

type Rows = Vec<Vec<i64>>;

fn matrix(rows: &Rows) -> PyResult<Matrix> {
    Matrix::from_rows(rows).map_err(invalid)
}

#[pyfunction]
pub fn curves() -> Vec<&'static str> {
    Curve::all().map(Curve::name).collect()
}

/// A set's file from the files of its parts, with its number of keys and any warning.
#[pyfunction]
pub fn check_set(py: Python, parts: Vec<Vec<u8>>) -> PyResult<(Vec<u8>, usize, Option<String>)> {
    let mut set = KeySet::default();
    detach(py, || parts.iter().try_for_each(|part| set.add(part)))?.map_err(invalid)?;
    Ok((set.to_bytes().to_vec(), set.keys.len(), set.exposure()))
}

/// The ciphertexts of a file that has several.
#[pyfunction]
pub fn split_ciphertexts(mut file: &[u8]) -> PyResult<Vec<Ciphertext>> {
    let mut all = Vec::new();
    while !file.is_empty() {
        let (_, first, rest) = scotopic_client::protocol::file::split(file).map_err(invalid)?;
        all.push(Ciphertext(qf::Ciphertext::from_bytes(first.into()).map_err(invalid)?));
        file = rest;
    }
    Ok(all)
}

#[pyclass(frozen)]
pub struct MasterKey(qf::MasterKey);

#[pymethods]
impl MasterKey {
    #[new]
    fn new(py: Python, file: &[u8]) -> PyResult<Self> {
        detach(py, || qf::MasterKey::from_bytes(file))?.map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn generate(curve: &str, n: usize, x: u64, y: u64) -> PyResult<Self> {
        qf::MasterKey::generate(curve.parse().map_err(invalid)?, n, Bounds { x, y }).map(Self).map_err(invalid)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes().to_vec()
    }

    fn header(&self) -> (String, usize) {
        (self.0.header().curve.into(), self.0.n())
    }

    fn public_key(&self, py: Python) -> PyResult<PublicKey> {
        detach(py, || PublicKey(self.0.public_key()))
    }

    /// A diagonal comes as the one row.
    fn function_key(
        &self,
        py: Python,
        rows: Rows,
        diagonal: bool,
        result_bound: Option<u64>,
        weight_bound: Option<u32>,
        constant_time: bool,
    ) -> PyResult<FunctionKey> {
        let function = if diagonal { Function::diagonal(&rows.concat()) } else { Function::dense(&matrix(&rows)?) };
        let options = KeyOptions { result_bound, weight_bound, constant_time };
        detach(py, || self.0.function_key_with(&function?, options))?.map(FunctionKey).map_err(invalid)
    }

    fn project(&self, py: Python, rows: Rows) -> PyResult<Self> {
        let matrix = matrix(&rows)?;
        detach(py, || self.0.project(&matrix))?.map(Self).map_err(invalid)
    }

    fn projection(&self, rows: Rows, constant_time: bool) -> PyResult<Vec<u8>> {
        self.0.projection(&matrix(&rows)?, constant_time).map(|file| file.as_bytes().into()).map_err(invalid)
    }
}

#[pyclass(frozen)]
pub struct PublicKey(qf::PublicKey);

#[pymethods]
impl PublicKey {
    #[new]
    fn new(py: Python, file: &[u8]) -> PyResult<Self> {
        detach(py, || qf::PublicKey::from_bytes(file))?.map(Self).map_err(invalid)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn header(&self) -> (String, usize) {
        (self.0.header().curve.into(), self.0.n())
    }

    fn encrypt(&self, py: Python, x: Vec<i64>, y: Vec<i64>) -> PyResult<Ciphertext> {
        detach(py, || self.0.encrypt(&x, &y))?.map(Ciphertext).map_err(invalid)
    }
}

#[pyclass(frozen)]
pub struct FunctionKey(qf::FunctionKey);

#[pymethods]
impl FunctionKey {
    #[new]
    fn new(py: Python, file: &[u8]) -> PyResult<Self> {
        detach(py, || qf::FunctionKey::from_bytes(file.into()))?.map(Self).map_err(invalid)
    }

    fn to_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    fn header(&self) -> (String, usize) {
        (self.0.view().header().curve.into(), self.0.view().n())
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }
}

#[pyclass(frozen)]
pub struct Ciphertext(pub qf::Ciphertext);

#[pymethods]
impl Ciphertext {
    #[new]
    fn new(py: Python, file: &[u8]) -> PyResult<Self> {
        detach(py, || qf::Ciphertext::from_bytes(file.into()))?.map(Self).map_err(invalid)
    }

    fn to_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    fn header(&self) -> (String, usize) {
        (self.0.view().header().curve.into(), self.0.view().n())
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn project(&self, py: Python, rows: Rows) -> PyResult<Self> {
        let matrix = matrix(&rows)?;
        detach(py, || self.0.project(&matrix))?.map(Self).map_err(invalid)
    }
}
