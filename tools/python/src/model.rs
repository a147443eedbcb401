//! Models and their public keys. Long work lets other Python threads run.

use pyo3::prelude::*;
use scotopic_learn::{self as learn, Reference};

use crate::invalid;
use crate::scheme::Ciphertext;

#[pyclass(frozen)]
pub struct Model(learn::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        learn::Model::from_json(file).map(Self).map_err(invalid)
    }

    #[staticmethod]
    fn built_in(name: &str) -> PyResult<Self> {
        let reference = Reference::ALL.into_iter().find(|reference| reference.name() == name);
        reference
            .map(|reference| Self(reference.model()))
            .ok_or_else(|| invalid("the built-in models are mnist and fashion"))
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_json().into()
    }

    fn scores(&self, sample: Vec<f32>) -> PyResult<Vec<i64>> {
        self.0.scores(&sample).map_err(invalid)
    }

    fn issue(
        &self,
        py: Python,
        curve: &str,
        constant_time: bool,
        result_bound: Option<u64>,
    ) -> PyResult<(Encryptor, Vec<u8>)> {
        let curve = curve.parse().map_err(invalid)?;
        let issued = py.detach(|| self.0.issue(curve, constant_time, result_bound)).map_err(invalid)?;
        Ok((Encryptor(issued.encryptor), issued.set.to_bytes().to_vec()))
    }
}

#[pyclass(frozen)]
pub struct Encryptor(learn::Encryptor);

#[pymethods]
impl Encryptor {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        learn::Encryptor::from_bytes(file).map(Self).map_err(invalid)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().map_err(invalid)
    }

    fn class_names(&self) -> Vec<String> {
        self.0.schema().class_names().into()
    }

    fn encrypt(&self, py: Python, sample: Vec<f32>) -> PyResult<Ciphertext> {
        py.detach(|| self.0.encrypt(&sample)).map(Ciphertext).map_err(invalid)
    }
}
