//! Integer matrices, for projections and dense functions.

use scotopic_protocol::limits::MAX_DIMENSION;
use scotopic_protocol::within;

use crate::Error;
use crate::error::same_dimension;

pub(super) fn check_dimension(what: &'static str, found: usize) -> Result<(), Error> {
    within(what, found, 1, MAX_DIMENSION)?;
    Ok(())
}

pub(super) fn narrow<W: Copy + Into<i64>>(weights: &[W]) -> Result<Vec<i32>, Error> {
    let one = |weight: i64| i32::try_from(weight).map_err(|_| Error::Weight);
    weights.iter().map(|&weight| one(weight.into())).collect()
}

/// The least power of two that no weight's magnitude exceeds. No weight steers a branch.
pub(super) fn rounded_bound(weights: impl Iterator<Item = i32>) -> u32 {
    let below = weights.fold(0, |all, weight| all | weight.unsigned_abs().saturating_sub(1));
    (below + 1).next_power_of_two()
}

/// A dense matrix of 32-bit weights.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    rows: Vec<Vec<i32>>,
}

impl Matrix {
    pub fn from_rows<W: Copy + Into<i64>>(rows: &[impl AsRef<[W]>]) -> Result<Matrix, Error> {
        check_dimension("the number of rows", rows.len())?;
        let columns = rows[0].as_ref().len();
        check_dimension("the number of columns", columns)?;
        let checked = rows.iter().zip(1..).map(|(row, number)| {
            let what = format!("the length of row {number}");
            same_dimension(&what, columns, row.as_ref().len())?;
            narrow(row.as_ref())
        });
        Ok(Matrix { rows: checked.collect::<Result<_, _>>()? })
    }

    pub fn rows(&self) -> &[Vec<i32>] {
        &self.rows
    }

    pub fn columns(&self) -> usize {
        self.rows[0].len()
    }

    /// Row by row.
    pub(super) fn weights(&self) -> impl Iterator<Item = i32> {
        self.rows.iter().flatten().copied()
    }
}
