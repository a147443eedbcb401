//! Arrays in the clear.

use num_bigint::BigInt;
use scotopic_paillier::limits::MAX_CELLS;
use scotopic_protocol::limits::within;
use scotopic_text::{self as text, Columns, Table};

use crate::error::require;
use crate::{Error, Number};

const MAX_ARRAY_VALUES: usize = 1 << 19;
pub(crate) const MAX_DIMENSIONS: usize = 8;

pub(crate) fn check_shape(shape: &[usize], count: usize) -> Result<(), Error> {
    within("the number of dimensions", shape.len(), 0, MAX_DIMENSIONS)?;
    within("the number of values", count, 1, MAX_ARRAY_VALUES)?;
    let product = shape.iter().try_fold(1usize, |product, &size| product.checked_mul(size));
    require!(product == Some(count), "{count} values do not have the shape {shape:?}");
    Ok(())
}

/// Reads CSV.
pub fn read_table(bytes: &[u8], columns: Columns) -> Result<Table<Number>, Error> {
    let table = text::read_table(&text::decode(bytes)?, columns, MAX_CELLS, |cell| cell.parse().ok())?;
    require!(!table.values.is_empty(), "it holds no numbers");
    Ok(table)
}

/// Finite numbers in row-major order. A single number has no dimensions.
#[derive(Clone, Debug, PartialEq)]
pub struct Plain {
    shape: Vec<usize>,
    values: Vec<Number>,
}

impl Plain {
    pub fn new(shape: Vec<usize>, values: Vec<Number>) -> Result<Plain, Error> {
        check_shape(&shape, values.len())?;
        check_finite(&values)?;
        Ok(Plain { shape, values })
    }

    /// One row or one column is a vector.
    pub fn from_csv(bytes: &[u8]) -> Result<Plain, Error> {
        let Table { shape, values, .. } = read_table(bytes, Columns::default())?;
        Plain::new(if shape.contains(&1) { vec![values.len()] } else { shape.into() }, values)
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn values(&self) -> &[Number] {
        &self.values
    }

    pub fn to_integers(&self) -> Result<Vec<BigInt>, Error> {
        self.values.iter().map(Number::to_integer).collect()
    }

    /// The largest power of 16 at which every value is exact.
    pub(crate) fn exponent(&self) -> i32 {
        self.values.iter().map(Number::exponent).fold(0, i32::min)
    }

    pub(crate) fn mantissas(&self, exponent: i32) -> Vec<BigInt> {
        self.values.iter().map(|value| value.mantissa(exponent)).collect()
    }
}

pub(crate) fn check_finite(values: &[Number]) -> Result<(), Error> {
    let bad = values.iter().position(|value| matches!(value, Number::Float(float) if !float.is_finite()));
    bad.map_or(Ok(()), |index| Err(Error::Invalid(format!("value {index} is not a finite number"))))
}

#[test]
fn a_missing_first_value_is_no_header() {
    let column = |first: &str| Plain::from_csv(format!("{first}\n1\n2\n").as_bytes());
    assert_eq!(column("price").unwrap().values(), [1.into(), 2.into()]);
    for first in ["NaN", "inf", "n/a", "#DIV/0!"] {
        assert!(column(first).unwrap_err().to_string().contains("is not a number"), "{first}");
    }
}
