//! A projection matrix.

use alloc::string::String;
use alloc::vec::Vec;

use scotopic_protocol::{CiphertextView, ProjectionView, SetupId, Shape};

use super::FunctionKey;
use crate::Error;

pub struct Projection {
    curve: String,
    setup: SetupId,
    shape: Shape,
    /// Row by row.
    pub(super) weights: Vec<i32>,
}

impl Projection {
    pub(crate) fn new(&ProjectionView { header, shape, weights }: &ProjectionView) -> Projection {
        Projection { curve: header.curve.into(), setup: header.setup, shape, weights: weights.iter().collect() }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(self.weights.as_slice())
    }

    /// Refuses a ciphertext that it cannot be for.
    pub fn admit(&self, ciphertext: &CiphertextView) -> Result<(), Error> {
        let header = ciphertext.header();
        if header.curve != self.curve {
            Err(Error::WrongCurve { key: 1, expected: self.curve.clone(), found: header.curve.into() })
        } else if ciphertext.n() != self.shape.columns {
            Err(Error::WrongColumns { expected: self.shape.columns, found: ciphertext.n() })
        } else if header.setup.conflicts_with(self.setup) {
            Err(Error::WrongSetup { key: 1 })
        } else {
            Ok(())
        }
    }

    /// Whether this key is for what comes out.
    pub fn feeds(&self, key: &FunctionKey) -> bool {
        key.is_for(&self.curve, self.shape.rows, self.shape.projected)
    }
}
