//! Arrays in the clear.

use std::borrow::Cow;

use num_bigint::BigInt;
use scotopic_paillier::limits::MAX_CELLS;
use scotopic_protocol::within;
use scotopic_text::{self as text, Options, Table};

use crate::error::{invalid, require};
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

/// Reads CSV or JSON.
pub fn read_table(bytes: &[u8], options: &Options) -> Result<Table<Number>, Error> {
    Ok(Table::read(bytes, options, MAX_CELLS, Number::read)?)
}

/// The positions of `count` values that put their columns, which are called `found`, in the order of `wanted`.
/// Names that have nothing in common say nothing of the order, and then there are none.
pub(crate) fn arrangement(wanted: &[String], found: &[String], count: usize) -> Result<Option<Vec<usize>>, Error> {
    if found.len() < 2 || wanted.len() < 2 || !text::share_a_name(wanted, found) {
        return Ok(None);
    }
    let places = text::positions(wanted, found, "the first has");
    let places = places.map_err(|error| invalid(format!("the second operand's names do not match: {error}")))?;
    require!(
        found.len() == wanted.len(),
        "the second operand has {} named columns, and the first {}",
        found.len(),
        wanted.len()
    );
    Ok(Some((0..count).map(|index| index - index % places.len() + places[index % places.len()]).collect()))
}

/// Finite numbers in row-major order. A single number has no dimensions.
#[derive(Clone, Debug, PartialEq)]
pub struct Plain {
    shape: Vec<usize>,
    values: Vec<Number>,
    /// Along the last axis, if it has any.
    names: Vec<String>,
}

impl Plain {
    pub fn new(shape: Vec<usize>, values: Vec<Number>) -> Result<Plain, Error> {
        check_shape(&shape, values.len())?;
        check_finite(&values)?;
        Ok(Plain { shape, values, names: Vec::new() })
    }

    /// Takes a name for each place along the last axis, or none.
    pub fn with_names(self, names: Vec<String>) -> Result<Plain, Error> {
        require!(names.is_empty() || self.shape.last() == Some(&names.len()), "the names do not fit the shape");
        Ok(Plain { names, ..self })
    }

    /// As [`read_table`] and [`Plain::from_table`].
    pub fn from_csv(bytes: &[u8]) -> Result<Plain, Error> {
        Plain::from_table(read_table(bytes, &Options::default())?)
    }

    /// One row or one column is a vector. The values of a column are named by their labels.
    pub fn from_table(Table { shape, values, names, labels, .. }: Table<Number>) -> Result<Plain, Error> {
        let plain = Plain::new(if shape.contains(&1) { vec![values.len()] } else { shape.into() }, values)?;
        plain.with_names(if shape[1] == 1 { labels } else { names })
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// With its columns in the order of these names.
    pub fn arranged_as(&self, names: &[String]) -> Result<Cow<'_, Plain>, Error> {
        Ok(arrangement(names, &self.names, self.values.len())?.map_or(Cow::Borrowed(self), |places| {
            let values = places.into_iter().map(|place| self.values[place].clone()).collect();
            Cow::Owned(Plain { shape: self.shape.clone(), values, names: names.into() })
        }))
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
