//! Models and their public keys. Long work lets other Python threads run.

use std::ffi::CString;

use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use scotopic_learn::{self as learn, Keygen, Reference, Samples, Schema};

use crate::interpreter::{detach, invalid};
use crate::scheme::Ciphertext;

/// Its values, and whether they were booleans.
type Sample = (Vec<f32>, bool);

/// Warns of what it changes, as the command does.
fn fitted(py: Python, (values, are_booleans): Sample, schema: &Schema) -> PyResult<Vec<f32>> {
    let samples = Samples::one(values, are_booleans, schema).map_err(invalid)?;
    for note in samples.notes() {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(note.as_str())?, 2)?;
    }
    Ok(samples.iter().flatten().copied().collect())
}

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
            .ok_or_else(|| invalid("the built-in models are digits, mnist and fashion"))
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_json().into()
    }

    fn feature_names(&self) -> Vec<String> {
        self.0.input().names.clone()
    }

    fn scores(&self, py: Python, sample: Sample) -> PyResult<Vec<i64>> {
        self.0.scores(&fitted(py, sample, self.0.schema())?).map_err(invalid)
    }

    fn issue(
        &self,
        py: Python,
        curve: Option<&str>,
        constant_time: bool,
        result_bound: Option<u64>,
        public_projection: bool,
    ) -> PyResult<(Encryptor, Vec<u8>)> {
        let curve = curve.map_or(Ok(Keygen::default().curve), str::parse).map_err(invalid)?;
        let choices = Keygen { curve, constant_time, result_bound, public_projection };
        let issued = detach(py, || self.0.issue(choices))?.map_err(invalid)?;
        Ok((Encryptor(issued.encryptor), issued.set.to_bytes().to_vec()))
    }
}

#[pyclass(frozen)]
pub struct Encryptor(learn::Encryptor);

#[pymethods]
impl Encryptor {
    #[new]
    fn new(py: Python, file: &[u8]) -> PyResult<Self> {
        detach(py, || learn::Encryptor::from_bytes(file))?.map(Self).map_err(invalid)
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().map_err(invalid)
    }

    fn class_names(&self) -> Vec<String> {
        self.0.schema().class_names().into()
    }

    fn feature_names(&self) -> Vec<String> {
        self.0.schema().input().names.clone()
    }

    fn encrypt(&self, py: Python, sample: Sample) -> PyResult<Ciphertext> {
        let sample = fitted(py, sample, self.0.schema())?;
        detach(py, || self.0.encrypt(&sample))?.map(Ciphertext).map_err(invalid)
    }
}
