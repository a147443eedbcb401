//! The ways to make a model. Each that rounds a network also says how much accuracy that cost, if it was much.

use ndarray::Array2;
use pyo3::prelude::*;
use scotopic_learn::{
    self as learn, Dataset, Input, Layer, Measurements, Network, Polynomial, Quantisation, Quantised, Schema, Training,
};
use serde::Deserialize;

use crate::interpreter::{Progress, invalid};
use crate::model::Model;
use crate::samples::{Samples, Table};

/// As the command's flags.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    hidden: Option<usize>,
    epochs: Option<usize>,
    learning_rate: Option<f32>,
    weight_decay: Option<f32>,
    dropout: Option<f32>,
    seed: Option<u64>,
    range: Option<[f32; 2]>,
    input_bound: Option<u8>,
    projection_bound: Option<u16>,
    diagonal_bound: Option<u16>,
}

impl Settings {
    fn read(json: &str) -> PyResult<(Settings, Quantisation)> {
        let own: Settings = serde_json::from_value(serde_json::from_str(json).map_err(invalid)?).map_err(invalid)?;
        let Settings { input_bound, projection_bound, diagonal_bound, .. } = own;
        Ok((own, Quantisation { input_bound, projection_bound, diagonal_bound }))
    }
}

fn outcome(quantised: Result<Quantised, learn::Error>) -> PyResult<(Model, Option<f64>)> {
    quantised
        .map(|own| (own.has_lost_much().then_some(own.loss), own.model))
        .map(|(loss, model)| (Model(model), loss))
        .map_err(invalid)
}

#[pyfunction]
pub fn train(
    py: Python,
    samples: &Samples,
    labels: Vec<String>,
    settings: &str,
    progress: &Progress,
) -> PyResult<(Model, Option<f64>)> {
    let ((given, quantisation), data) =
        (Settings::read(settings)?, Dataset::named(samples.0.clone(), &labels, None).map_err(invalid)?);
    let mut own = Training::for_data(&data);
    (own.hidden, own.epochs) = (given.hidden.unwrap_or(own.hidden), given.epochs.unwrap_or(own.epochs));
    own.learning_rate = given.learning_rate.unwrap_or(own.learning_rate);
    own.weight_decay = given.weight_decay.unwrap_or(own.weight_decay);
    (own.dropout, own.seed) = (given.dropout.unwrap_or(own.dropout), given.seed.unwrap_or(own.seed));
    (own.range, own.stop) = (given.range, progress.is_stopped.clone());
    outcome(py.detach(|| quantisation.train(&data, &own, |epoch| progress.set(epoch.number, own.epochs))))
}

#[pyfunction]
pub fn regress(py: Python, samples: &Samples, targets: Vec<f64>) -> PyResult<Model> {
    py.detach(|| Measurements::new(samples.0.clone(), targets)?.regress()).map(Model).map_err(invalid)
}

/// The layers are JSON, and `data` is a table with its labels.
#[pyfunction]
pub fn import_network(
    py: Python,
    layers: [String; 2],
    bias: u8,
    settings: &str,
    data: Option<(Table, Vec<String>)>,
) -> PyResult<(Model, Option<f64>)> {
    let ((given, quantisation), [projection, diagonals]) =
        (Settings::read(settings)?, layers.map(|json| Layer::read(json.as_bytes()).map_err(invalid)));
    let (projection, diagonals) = (projection?, diagonals?);
    let (mut input, features) =
        (Input::bytes(given.input_bound.unwrap_or(Network::INPUT_BOUND), bias), projection.columns() - 1);
    input.ranges.extend(given.range.iter().cycle().take(features));
    let schema = Schema::new(features, input.clone(), Vec::new()).map_err(invalid)?;
    let read = |(table, labels): (Table, Vec<_>)| {
        Dataset::named(Samples::read(table, Some(&schema), &[])?.0, &labels, Some(&schema)).map_err(invalid)
    };
    let data = data.map(read).transpose()?;
    let input = data.iter().fold(input, |input, data| input.described_by(data.unlabelled()));
    if projection.is_whole() && diagonals.is_whole() {
        given.input_bound.ok_or_else(|| {
            invalid("integer weights need input_bound, the largest feature that they were trained on")
        })?;
        return Ok((Model(learn::Model::import(input, &projection, &diagonals).map_err(invalid)?), None));
    }
    outcome(py.detach(|| quantisation.apply(Network::import(input, projection, diagonals)?, data.as_ref())))
}

/// The forms are 64-bit floats, each of this shape. The output is JSON, as in a model's file.
#[pyfunction]
pub fn quantise(
    py: Python,
    shape: (usize, usize),
    forms: Vec<Vec<u8>>,
    output: &str,
    class_names: Vec<String>,
    samples: &Samples,
) -> PyResult<Model> {
    let form = |bytes: Vec<u8>| {
        Array2::from_shape_vec(shape, bytes.as_chunks().0.iter().map(|&own| f64::from_ne_bytes(own)).collect())
    };
    let forms = forms.into_iter().map(form).collect::<Result<_, _>>().map_err(invalid)?;
    let polynomial = Polynomial { forms, output: serde_json::from_str(output).map_err(invalid)?, class_names };
    py.detach(|| polynomial.quantise(&samples.0)).map(Model).map_err(invalid)
}
