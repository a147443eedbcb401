//! The forms in which a key stores its matrix F.

use alloc::vec::Vec;

use scotopic_secret::reveal;

use crate::Error;

pub(crate) const DIAGONAL: usize = 0;
pub(crate) const ENTRIES: usize = 1;
pub(crate) const DENSE: usize = 2;

/// The term `weight * x[row] * y[column]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub row: u16,
    pub column: u16,
    pub weight: i32,
}

impl Entry {
    pub(crate) fn decode(&[r0, r1, c0, c1, weight @ ..]: &[u8; 8]) -> Entry {
        Entry {
            row: u16::from_le_bytes([r0, r1]),
            column: u16::from_le_bytes([c0, c1]),
            weight: i32::from_le_bytes(weight),
        }
    }

    fn encode(&self) -> impl Iterator<Item = u8> + use<> {
        let place = [self.row, self.column].map(u16::to_le_bytes);
        place.into_iter().flatten().chain(self.weight.to_le_bytes())
    }
}

/// The matrix F of a key that is to be written.
#[derive(Clone, Copy, Debug)]
pub enum Function<'a> {
    /// One weight for each coordinate, zeros included.
    Diagonal(&'a [i32]),
    /// The non-zero entries of an n x n matrix, strictly sorted by column and then by row.
    Entries { n: usize, entries: &'a [Entry] },
    /// The n x n weights, column by column, zeros included.
    Dense { n: usize, weights: &'a [i32] },
}

impl Function<'_> {
    /// The dimension, the form, the number of weights, and their bytes.
    pub(crate) fn encode(self) -> (usize, usize, usize, Vec<u8>) {
        let bytes = |weights: &[i32]| weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
        match self {
            Function::Diagonal(weights) => (weights.len(), DIAGONAL, weights.len(), bytes(weights)),
            Function::Dense { n, weights } => (n, DENSE, weights.len(), bytes(weights)),
            Function::Entries { n, entries } => {
                (n, ENTRIES, entries.len(), entries.iter().flat_map(Entry::encode).collect())
            }
        }
    }
}

/// The weights of a diagonal or dense F, zeros included.
#[derive(Clone, Copy, Debug)]
pub struct Weights<'a>(pub(crate) &'a [[u8; 4]]);

impl<'a> Weights<'a> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = i32> + Clone + use<'a> {
        self.0.iter().map(|&weight| i32::from_le_bytes(weight))
    }
}

pub(crate) fn check_entries(n: usize, entries: &[[u8; 8]]) -> Result<(), Error> {
    let mut previous = None;
    for (index, entry) in entries.iter().map(Entry::decode).enumerate() {
        let place = Some((entry.column, entry.row));
        let fault = if usize::from(entry.row.max(entry.column)) >= n {
            "lies outside it"
        } else if place <= previous {
            "is repeated, or not sorted by column and then by row"
        } else if entry.weight == 0 {
            "is zero"
        } else {
            previous = place;
            continue;
        };
        return Err(Error::Entry { index, fault });
    }
    Ok(())
}

/// No weight steers a branch.
pub(crate) fn check_bound(weights: impl Iterator<Item = i32>, bound: u32) -> Result<(), Error> {
    // A magnitude above the bound borrows, which sets the top bit.
    let borrows = weights.fold(0, |any, weight| any | u64::from(bound).wrapping_sub(weight.unsigned_abs().into()));
    if reveal(borrows >> 63 == 0) { Ok(()) } else { Err(Error::WeightBound(bound)) }
}
