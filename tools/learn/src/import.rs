//! Weights that another program trained.

use ndarray::Array2;

use crate::read::{self, Array, Wanted};
use crate::{Error, Input, Model, Network};

/// Beyond it, a 32-bit float does not hold every integer.
const EXACT: f32 = (1 << 24) as f32;

/// A matrix of finite numbers.
#[derive(Clone, Debug)]
pub struct Layer(Array2<f32>);

impl Layer {
    /// Reads CSV, JSON, .npy or IDX.
    pub fn read(bytes: &[u8]) -> Result<Layer, Error> {
        let Array { shape, values } = read::table(bytes, Wanted::default())?.array;
        match shape[..] {
            [rows, columns] if !values.is_empty() => {
                Ok(Layer(Array2::from_shape_vec((rows, columns), values).expect("its reader counted them")))
            }
            _ => Err(Error::Data(format!("its shape {shape:?} is not that of a matrix"))),
        }
    }

    pub fn columns(&self) -> usize {
        self.0.ncols()
    }

    pub fn is_whole(&self) -> bool {
        self.0.iter().all(|weight| weight.fract() == 0.0)
    }

    /// With a first column of zeros, for a first layer that has no bias.
    pub fn with_zero_bias(self) -> Layer {
        Layer(Array2::from_shape_fn((self.0.nrows(), self.columns() + 1), |(row, column)| {
            if column == 0 { 0.0 } else { self.0[(row, column - 1)] }
        }))
    }

    fn integers(&self) -> Result<Vec<Vec<i64>>, Error> {
        if !self.is_whole() || self.0.iter().any(|weight| weight.abs() >= EXACT) {
            return Err(Error::Model("integer weights must be whole, and below 2^24 in magnitude".into()));
        }
        Ok(self.0.rows().into_iter().map(|row| row.iter().map(|&weight| weight as i64).collect()).collect())
    }
}

fn check_shapes([projection, diagonals]: [&Layer; 2]) -> Result<(), Error> {
    let (hidden, columns) = (projection.0.nrows(), diagonals.columns());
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
    /// For weights that were trained on a 1, followed by features that run from 0 to 1 over their ranges.
    pub fn import(mut input: Input, projection: Layer, diagonals: Layer) -> Result<Network, Error> {
        check_shapes([&projection, &diagonals])?;
        input.bias = input.bound;
        Ok(Network { input, class_names: Vec::new(), sees_levels: false, layers: [projection.0, diagonals.0] })
    }
}
