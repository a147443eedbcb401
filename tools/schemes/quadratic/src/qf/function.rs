//! The functions that keys compute.

use std::collections::HashSet;

use scotopic_protocol::{Entry, Function as Stored, Header, KeyView, Policy};
use zeroize::Zeroizing;

use super::matrix::{Matrix, check_dimension, narrow};
use crate::Error;
use crate::error::same_dimension;

const DIMENSION: &str = "the function's dimension";

/// The matrix F of a key: `F[i][j]` multiplies `x[i] * y[j]`.
#[derive(Clone, Debug)]
pub struct Function {
    n: usize,
    form: Form,
}

/// The first two keep their zeros, so that making a key takes the same steps for any weights.
#[derive(Clone, Debug)]
enum Form {
    Diagonal(Zeroizing<Vec<i32>>),
    /// Column by column.
    Dense(Zeroizing<Vec<i32>>),
    /// Non-zero, by column and then by row.
    Sparse(Vec<Entry>),
}

impl PartialEq for Function {
    fn eq(&self, other: &Function) -> bool {
        (self.n, self.is_diagonal()) == (other.n, other.is_diagonal()) && self.terms().eq(other.terms())
    }
}

impl Eq for Function {}

impl Function {
    pub fn diagonal<W: Copy + Into<i64>>(weights: &[W]) -> Result<Function, Error> {
        let weights = Zeroizing::new(narrow(weights)?);
        check_dimension(DIMENSION, weights.len())?;
        Ok(Function { n: weights.len(), form: Form::Diagonal(weights) })
    }

    /// A square matrix. A key's form is public, so this stays general even if it is diagonal.
    pub fn dense(matrix: &Matrix) -> Result<Function, Error> {
        let (n, rows) = (matrix.columns(), matrix.rows());
        same_dimension("the number of rows of a square matrix", n, rows.len())?;
        Ok(Function { n, form: Form::Dense(Zeroizing::new((0..n * n).map(|k| rows[k % n][k / n]).collect())) })
    }

    /// An n x n matrix from (row, column, weight), in any order. A key refuses a place that is
    /// given twice. Unlike with the other forms, the time that this takes shows where the weights are.
    pub fn sparse(n: usize, terms: impl IntoIterator<Item = (usize, usize, i32)>) -> Result<Function, Error> {
        check_dimension(DIMENSION, n)?;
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
        Ok(Function { n, form: Form::Sparse(entries) })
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
        self.stored().filter(|&(.., weight)| weight != 0)
    }

    /// The (row, column, weight) that its form holds, by column and then by row.
    pub(super) fn stored(&self) -> impl Iterator<Item = (usize, usize, i32)> {
        let count = match &self.form {
            Form::Diagonal(weights) | Form::Dense(weights) => weights.len(),
            Form::Sparse(entries) => entries.len(),
        };
        (0..count).map(|k| match &self.form {
            Form::Diagonal(weights) => (k, k, weights[k]),
            Form::Dense(weights) => (k % self.n, k / self.n, weights[k]),
            Form::Sparse(entries) => (entries[k].row.into(), entries[k].column.into(), entries[k].weight),
        })
    }

    fn is_diagonal(&self) -> bool {
        matches!(self.form, Form::Diagonal(_))
    }

    /// The function of a key.
    pub(super) fn of(key: &KeyView<'_>) -> Function {
        let form = match (key.diagonal(), key.dense()) {
            (Some(weights), _) => Form::Diagonal(Zeroizing::new(weights.iter().collect())),
            (_, Some(weights)) => Form::Dense(Zeroizing::new(weights.iter().collect())),
            _ => Form::Sparse(key.entries().collect()),
        };
        Function { n: key.n(), form }
    }

    /// Each (row, column) where a function of this form may have a weight.
    pub(super) fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        let rows = move |j: usize| if self.is_diagonal() { j..j + 1 } else { 0..self.n };
        (0..self.n).flat_map(move |j| rows(j).map(move |i| (i, j)))
    }

    /// The key file for this function. In constant time, its length must not show the zeros.
    pub(super) fn write_key(&self, header: Header<'_>, policy: Policy, point: &[u8]) -> Result<Vec<u8>, Error> {
        let write = |stored| Ok(KeyView::write(header, policy, point, stored)?);
        let n = self.n;
        match &self.form {
            Form::Diagonal(weights) => write(Stored::Diagonal(weights)),
            _ if !policy.constant_time => {
                let entry = |(i, j, weight)| Entry { row: i as u16, column: j as u16, weight };
                write(Stored::Entries { n, entries: &Vec::from_iter(self.terms().map(entry)) })
            }
            Form::Dense(weights) => write(Stored::Dense { n, weights }),
            Form::Sparse(entries) => {
                if let Some(index) = entries.windows(2).position(|e| (e[0].row, e[0].column) == (e[1].row, e[1].column))
                {
                    return Err(scotopic_protocol::Error::Entry { index: index + 1, fault: "is repeated" }.into());
                }
                let mut weights = Zeroizing::new(vec![0; n * n]);
                self.terms().for_each(|(i, j, weight)| weights[j * n + i] = weight);
                Ok(KeyView::write(header, policy, point, Stored::Dense { n, weights: &weights })?)
            }
        }
    }
}
