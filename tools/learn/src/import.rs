//! Weights that another program trained.

use ndarray::Array2;
use scotopic_text::Options;

use crate::read::{self, Array, EXACT, Mixed};
use crate::{Error, Input, Model, Network};

/// A matrix of finite numbers.
#[derive(Clone, Debug)]
pub struct Layer {
    weights: Array2<f32>,
    /// Of its columns, from the header of CSV.
    names: Vec<String>,
    notes: Vec<String>,
}

impl Layer {
    /// Reads CSV, JSON, .npy or IDX.
    pub fn read(bytes: &[u8]) -> Result<Layer, Error> {
        Layer::read_with(bytes, &Options::default())
    }

    pub fn read_with(bytes: &[u8], options: &Options) -> Result<Layer, Error> {
        let Array { shape, values, names, notes, .. } = read::array(bytes, options, Mixed::NONE, None)?;
        let shape = match shape[..] {
            [columns] if columns > 0 => (1, columns),
            [rows, columns] if !values.is_empty() => (rows, columns),
            _ => return Err(Error::Data(format!("its shape {shape:?} is not that of a matrix"))),
        };
        scotopic_text::check_names(&names)?;
        Ok(Layer { weights: Array2::from_shape_vec(shape, values).expect("its reader counted them"), names, notes })
    }

    pub fn columns(&self) -> usize {
        self.weights.ncols()
    }

    /// What was left out of its file.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// For a first layer, the names of all columns but the bias's. There are none if its file had no header.
    pub fn feature_names(&self) -> &[String] {
        self.names.get(1..).unwrap_or_default()
    }

    pub fn is_whole(&self) -> bool {
        self.weights.iter().all(|weight| weight.fract() == 0.0)
    }

    /// With a first column of zeros, for a first layer that has no bias.
    pub fn with_zero_bias(mut self) -> Layer {
        self.weights = Array2::from_shape_fn((self.weights.nrows(), self.columns() + 1), |(row, column)| {
            if column == 0 { 0.0 } else { self.weights[(row, column - 1)] }
        });
        if !self.names.is_empty() {
            self.names.insert(0, "bias".into());
        }
        self
    }

    /// With the column that is named as the bias first, wherever it stood.
    pub fn with_bias_first(mut self) -> Layer {
        let is_bias = |name: &String| ["bias", "intercept", "const", "constant"].contains(&&*name.to_lowercase());
        if let Some(bias) = self.names.iter().position(is_bias) {
            let mut order = Vec::from_iter(0..self.columns());
            order[..=bias].rotate_right(1);
            self.names[..=bias].rotate_right(1);
            self.weights = self.weights.select(ndarray::Axis(1), &order);
        }
        self
    }

    fn integers(&self) -> Result<Vec<Vec<i64>>, Error> {
        if !self.is_whole() || self.weights.iter().any(|weight| weight.abs() >= EXACT) {
            return Err(Error::Model("integer weights must be whole, and below 2^24 in magnitude".into()));
        }
        Ok(self.weights.rows().into_iter().map(|row| row.iter().map(|&weight| weight as i64).collect()).collect())
    }
}

fn check_shapes([projection, diagonals]: [&Layer; 2]) -> Result<(), Error> {
    let (hidden, columns) = (projection.weights.nrows(), diagonals.columns());
    let advice = "each needs a row for each of its outputs, so transpose one that has a column for each";
    let fault = || {
        Error::Model(format!("the projection has {hidden} rows, but the diagonals have {columns} columns; {advice}"))
    };
    (hidden == columns).then_some(()).ok_or_else(fault)
}

impl Model {
    /// Takes integer weights as they are.
    pub fn import(input: Input, projection: &Layer, diagonals: &Layer) -> Result<Model, Error> {
        check_shapes([projection, diagonals])?;
        Model::new(input, projection.integers()?, diagonals.integers()?)
    }
}

impl Network {
    /// The coarsest that is tried for imported weights.
    pub const INPUT_BOUND: u8 = 15;

    /// For weights that were trained on a 1, followed by features that run from 0 to 1 over their ranges.
    pub fn import(mut input: Input, projection: Layer, diagonals: Layer) -> Result<Network, Error> {
        check_shapes([&projection, &diagonals])?;
        input.bias = input.bound;
        Ok(Network {
            input,
            class_names: Vec::new(),
            sees_levels: false,
            layers: [projection.weights, diagonals.weights],
        })
    }
}
