//! Models and their public keys. Long work lets other Python threads run.

use pyo3::prelude::*;
use rayon::prelude::*;
use scotopic_learn::{self as learn, Dataset, Keygen, Measurements, Reference};

use crate::interpreter::{Progress, detach, invalid};
use crate::samples::{Meaning, Samples};
use crate::scheme::Ciphertext;

#[pyclass(frozen)]
pub struct Model(pub learn::Model);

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

    fn meaning(&self) -> Meaning {
        Meaning(self.0.schema().clone())
    }

    /// Its hidden units, its scores, and whether it has a form for each of those.
    fn shape(&self) -> (usize, usize, bool) {
        (self.0.projection().len(), self.0.outputs(), !self.0.forms().is_empty())
    }

    /// With why an appliance could not run it, if it could not.
    fn score_bound(&self, py: Python) -> (u64, Option<String>) {
        py.detach(|| (self.0.score_bound(), self.0.excess()))
    }

    fn scores(&self, py: Python, samples: &Samples, progress: &Progress) -> PyResult<Vec<Vec<i64>>> {
        let scores = |part: &[&[f32]]| part.par_iter().map(|sample| self.0.scores(sample)).collect();
        detach(py, || progress.each(&Vec::from_iter(samples.0.iter()), 256, scores))?.map_err(invalid)
    }

    fn accuracy(&self, py: Python, samples: &Samples, labels: Vec<String>) -> PyResult<f64> {
        let evaluation =
            py.detach(|| self.0.evaluate(&Dataset::named(samples.0.clone(), &labels, Some(self.0.schema()))?));
        evaluation.map(|own| own.correct as f64 / own.samples as f64).map_err(invalid)
    }

    fn r_squared(&self, py: Python, samples: &Samples, targets: Vec<f64>) -> PyResult<f64> {
        py.detach(|| Measurements::new(samples.0.clone(), targets)?.evaluate(&self.0))
            .map(|fit| fit.r_squared)
            .map_err(invalid)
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

    fn meaning(&self) -> Meaning {
        Meaning(self.0.schema().clone())
    }

    fn header(&self) -> (String, usize) {
        (self.0.key().header().curve.into(), self.0.key().n())
    }

    /// Whether it is of the ciphertext's set-up.
    fn made(&self, ciphertext: &Ciphertext) -> bool {
        !self.0.key().header().setup.conflicts_with(ciphertext.0.view().header().setup)
    }

    fn encrypt(&self, py: Python, samples: &Samples, progress: &Progress) -> PyResult<Vec<Ciphertext>> {
        let encrypt = |part: &[&[f32]]| part.par_iter().map(|sample| self.0.encrypt(sample).map(Ciphertext)).collect();
        detach(py, || progress.each(&Vec::from_iter(samples.0.iter()), 2, encrypt))?.map_err(invalid)
    }
}
