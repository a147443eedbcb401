//! What a circuit needs of its scheme.

use crate::{Error, Label, Packing};

pub trait Scheme {
    /// Of the circuit's file.
    fn label(&self) -> Label;

    fn packing(&self) -> Packing;

    /// The coefficients of the plaintext that holds these n residues.
    fn encode(&self, residues: Vec<u64>) -> Result<Vec<u64>, Error>;

    /// g, for each key at hand that takes X to X^g.
    fn rotations(&self) -> Vec<usize>;

    /// The appliance's file of that key, or of the relinearisation key.
    fn key(&self, exponent: usize) -> Result<Vec<u8>, Error>;
}

/// Integers in the clear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Plain {
    /// It stands in every slot, or is a constant polynomial.
    Integer(i64),
    /// Zeros follow it.
    Vector(Vec<i64>),
    /// Rows of one length.
    Matrix(Vec<Vec<i64>>),
}

impl Plain {
    pub(super) fn values(&self) -> Vec<i64> {
        match self {
            Plain::Integer(value) => vec![*value],
            Plain::Vector(values) => values.clone(),
            Plain::Matrix(rows) => rows.concat(),
        }
    }

    pub(super) fn times(mut self, factor: i64) -> Result<Plain, Error> {
        let values: Vec<&mut i64> = match &mut self {
            Plain::Integer(value) => vec![value],
            Plain::Vector(values) => values.iter_mut().collect(),
            Plain::Matrix(rows) => rows.iter_mut().flatten().collect(),
        };
        for value in values {
            *value = value.checked_mul(factor).ok_or_else(|| Error::Values("a plain value exceeds 64 bits".into()))?;
        }
        Ok(self)
    }
}
