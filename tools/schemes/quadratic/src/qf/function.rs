//! The functions that keys compute.

use std::collections::HashSet;

use scotopic_protocol::limits::MAX_ENTRIES;
use scotopic_protocol::{Entry, Function as Stored, Header, KeyView, Policy, within};
use zeroize::Zeroizing;

use super::matrix::{Matrix, check_dimension, narrow};
use crate::Error;
use crate::error::same_dimension;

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

    /// A square matrix. A key's form is public, so this stays general even if it is diagonal.
    pub fn dense(matrix: &Matrix) -> Result<Function, Error> {
        let (n, rows) = (matrix.columns(), matrix.rows());
        same_dimension("the number of rows of a square matrix", n, rows.len())?;
        Self::sparse(n, (0..n).flat_map(|j| (0..n).map(move |i| (i, j, rows[i][j]))))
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
        let term = |(&[i, j, weight], number): (&[i64; 3], usize)| {
            let index = |index: i64| usize::try_from(index).ok().filter(|&index| index < n);
            let fault = match index(i).zip(index(j)) {
                Some((i, j)) if places.insert((i, j)) => return Ok((i, j, narrow(&[weight])?[0])),
                Some(_) => "repeats an earlier place".into(),
                None => format!("lies outside the matrix, whose indices count from 0 and are below {n}"),
            };
            Err(Error::Text(format!("term {number} {fault}")))
        };
        Self::sparse(n, rows.iter().zip(1..).map(term).collect::<Result<Vec<_>, _>>()?)
    }

    pub fn n(&self) -> usize {
        self.n
    }

    /// The non-zero (row, column, weight).
    pub fn terms(&self) -> impl Iterator<Item = (usize, usize, i32)> {
        let term = |entry: &Entry| (entry.row.into(), entry.column.into(), entry.weight);
        self.entries.iter().map(term)
    }

    /// The function of a key.
    pub(super) fn of(key: &KeyView<'_>) -> Function {
        Function {
            n: key.n(),
            diagonal: key.diagonal().map(|weights| weights.iter().collect()),
            entries: key.entries().collect(),
        }
    }

    /// Each (row, column) where a function of this form may have a weight.
    pub(super) fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = move |j: usize| if self.diagonal.is_some() { j..j + 1 } else { 0..self.n };
        (0..self.n).flat_map(move |j| rows(j).map(move |i| (i, j)))
    }

    /// The key file for this function. In constant time, its length must not show the zeros.
    pub(super) fn write_key(&self, header: Header<'_>, policy: Policy, point: &[u8]) -> Result<Vec<u8>, Error> {
        let write = |stored| Ok(KeyView::write(header, policy, point, stored)?);
        let n = self.n;
        if let Some(weights) = &self.diagonal {
            return write(Stored::Diagonal(weights));
        } else if !policy.constant_time {
            return write(Stored::Entries { n, entries: &self.entries });
        }
        within("the dimension of a general constant-time key", n, 1, MAX_ENTRIES.isqrt())?;
        if let Some(index) = self.entries.windows(2).position(|e| (e[0].row, e[0].column) == (e[1].row, e[1].column)) {
            return Err(scotopic_protocol::Error::Entry { index: index + 1, fault: "is repeated" }.into());
        }
        let mut weights = Zeroizing::new(vec![0; n * n]);
        self.terms().for_each(|(i, j, weight)| weights[j * n + i] = weight);
        Ok(KeyView::write(header, policy, point, Stored::Dense { n, weights: &weights })?)
    }
}
