//! Tables of samples, which cross as the bytes of 32-bit floats.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use scotopic_learn::{self as learn, Cells, Reading, Schema};

use crate::interpreter::invalid;

/// The width, the values, the words of each column that has any, the names, and whether all were booleans.
pub type Table = (usize, PyBackedBytes, BTreeMap<usize, Vec<String>>, Vec<String>, bool);

fn cells((width, values, words, names, are_booleans): Table) -> (Cells, bool) {
    let values = values.as_chunks().0.iter().map(|&value| f32::from_ne_bytes(value)).collect();
    (Cells { width, values, words, names }, are_booleans)
}

#[pyclass(frozen)]
pub struct Samples(pub learn::Samples);

impl Samples {
    pub fn read(table: Table, schema: Option<&Schema>, categorical: &[String]) -> PyResult<Samples> {
        let ((cells, are_booleans), mut reading) = (cells(table), Reading::default());
        (reading.schema, reading.categorical) = (schema, categorical);
        learn::Samples::from_cells(cells, are_booleans, reading).map(Self).map_err(invalid)
    }
}

#[pymethods]
impl Samples {
    /// For training.
    #[new]
    fn new(table: Table, categorical: Vec<String>) -> PyResult<Self> {
        Samples::read(table, None, &categorical)
    }

    /// The columns are JSON, as in a model's file.
    #[staticmethod]
    fn of_columns(table: Table, columns: &str) -> PyResult<Self> {
        let columns = serde_json::from_str(columns).map_err(invalid)?;
        learn::Samples::from_columns(cells(table).0, columns).map(Self).map_err(invalid)
    }

    fn __len__(&self) -> usize {
        self.0.iter().len()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().into()
    }
}

/// What is public about a model.
#[pyclass(frozen)]
pub struct Meaning(pub Schema);

#[pymethods]
impl Meaning {
    fn to_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(invalid)
    }

    fn read(&self, table: Table) -> PyResult<Samples> {
        Samples::read(table, Some(&self.0), &[])
    }

    /// For each row of scores: its class, its values and its probabilities.
    fn answers(&self, scores: Vec<Vec<i64>>) -> Vec<(Option<usize>, Vec<f64>, Vec<f64>)> {
        scores.iter().map(|row| self.0.answer(row)).map(|own| (own.class, own.values, own.probabilities)).collect()
    }
}
