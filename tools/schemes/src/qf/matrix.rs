//! Integer matrices: projections, and the functions that keys compute.

use std::collections::HashSet;

use scotopic_protocol::Entry;
use scotopic_protocol::limits::MAX_DIMENSION;

use crate::Error;
use crate::error::same_dimension;

pub(super) fn check_dimension(what: &'static str, found: usize) -> Result<(), Error> {
    scotopic_protocol::limits::within(what, found, 1, MAX_DIMENSION)?;
    Ok(())
}

fn narrow<W: Copy + Into<i64>>(weights: &[W]) -> Result<Vec<i32>, Error> {
    let one = |weight: i64| i32::try_from(weight).map_err(|_| Error::Weight(weight));
    weights.iter().map(|&weight| one(weight.into())).collect()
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
}

/// The matrix F of a key: `F[i][j]` multiplies `x[i] * y[j]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    n: usize,
    /// Present if F is stored as a diagonal.
    diagonal: Option<Vec<i32>>,
    /// Non-zero, by column and then by row.
    entries: Vec<Entry>,
}

impl Function {
    pub fn diagonal<W: Copy + Into<i64>>(weights: &[W]) -> Result<Function, Error> {
        let weights = narrow(weights)?;
        let entries = weights.iter().enumerate();
        let function = Self::sparse(weights.len(), entries.map(|(i, &weight)| (i, i, weight)))?;
        Ok(Function { diagonal: Some(weights), ..function })
    }

    /// A square matrix. It is stored as a diagonal if it is one.
    pub fn dense(matrix: &Matrix) -> Result<Function, Error> {
        let (n, rows) = (matrix.columns(), matrix.rows());
        same_dimension("the number of rows of a square matrix", n, rows.len())?;
        let entries = (0..n).flat_map(|j| (0..n).map(move |i| (i, j, rows[i][j])));
        let mut function = Self::sparse(n, entries)?;
        if function.entries.iter().all(|e| e.row == e.column) {
            function.diagonal = Some((0..n).map(|i| rows[i][i]).collect());
        }
        Ok(function)
    }

    /// An n x n matrix from (row, column, weight), in any order. A key refuses a place that is
    /// given twice.
    pub fn sparse(n: usize, terms: impl IntoIterator<Item = (usize, usize, i32)>) -> Result<Function, Error> {
        check_dimension("the function's dimension", n)?;
        let mut entries = Vec::new();
        for (index, (row, column, weight)) in terms.into_iter().enumerate() {
            if row.max(column) >= n {
                let fault = "lies outside it";
                return Err(scotopic_protocol::Error::Entry { index, fault }.into());
            }
            if weight != 0 {
                entries.push(Entry { row: row as u16, column: column as u16, weight });
            }
        }
        entries.sort_unstable_by_key(|entry| (entry.column, entry.row));
        Ok(Function { n, diagonal: None, entries })
    }

    /// An n x n matrix from a user's rows of (row, column, weight).
    pub fn from_triples(n: usize, rows: &[[i64; 3]]) -> Result<Function, Error> {
        let mut places = HashSet::new();
        let term = |&[i, j, weight]: &[i64; 3]| {
            let index = |index: i64| usize::try_from(index).ok().filter(|&index| index < n);
            let fault = match index(i).zip(index(j)) {
                Some((i, j)) if places.insert((i, j)) => return Ok((i, j, narrow(&[weight])?[0])),
                Some(_) => "is given twice".into(),
                None => format!("lies outside the matrix, whose indices count from 0 and are below {n}"),
            };
            Err(Error::Text(format!("F[{i}][{j}] {fault}")))
        };
        Self::sparse(n, rows.iter().map(term).collect::<Result<Vec<_>, _>>()?)
    }

    pub fn n(&self) -> usize {
        self.n
    }

    /// The non-zero (row, column, weight).
    pub fn terms(&self) -> impl Iterator<Item = (usize, usize, i32)> {
        let term = |entry: &Entry| (entry.row.into(), entry.column.into(), entry.weight);
        self.entries.iter().map(term)
    }

    pub(super) fn stored(&self) -> scotopic_protocol::Function<'_> {
        match &self.diagonal {
            Some(weights) => scotopic_protocol::Function::Diagonal(weights),
            None => scotopic_protocol::Function::Entries { n: self.n, entries: &self.entries },
        }
    }
}
