//! The function key file.

use alloc::vec::Vec;

use crate::file::{self, sized};
use crate::limits::{MAX_DIMENSION, MAX_ENTRIES, MAX_RESULT_BOUND, within};
use crate::{Error, Header, Kind};

const DIMENSION: &str = "the key's dimension";
const ENTRY_COUNT: &str = "the number of non-zero entries";
const DIAGONAL: usize = 0;
const ENTRIES: usize = 1;

/// The term `weight * x[row] * y[column]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub row: u16,
    pub column: u16,
    pub weight: i32,
}

impl Entry {
    fn decode(&[r0, r1, c0, c1, weight @ ..]: &[u8; 8]) -> Entry {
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
    /// One weight for each coordinate; zeros are allowed.
    Diagonal(&'a [i32]),
    /// The non-zero entries of an n x n matrix, strictly sorted by column and then by row.
    Entries { n: usize, entries: &'a [Entry] },
}

/// The weights of a diagonal key, one for each coordinate.
#[derive(Clone, Copy, Debug)]
pub struct Weights<'a>(&'a [[u8; 4]]);

impl<'a> Weights<'a> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = i32> + Clone + use<'a> {
        self.0.iter().map(|&weight| i32::from_le_bytes(weight))
    }
}

/// A function key file of sound structure.
#[derive(Clone, Copy, Debug)]
pub struct KeyView<'a> {
    header: Header<'a>,
    n: usize,
    result_bound: u64,
    point: &'a [u8],
    // One of these two is empty; a diagonal never is.
    diagonal: &'a [[u8; 4]],
    entries: &'a [[u8; 8]],
}

impl<'a> KeyView<'a> {
    /// Checks that `bytes` is exactly one function key file, with its entries in range and in order.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (header, mut body) = file::open(bytes, Kind::FunctionKey)?;
        let n = within(DIMENSION, body.count()?, 1, MAX_DIMENSION)?;
        let flags = u32::from_le_bytes(body.array()?);
        if flags != 0 {
            return Err(Error::Flags(flags));
        }
        let result_bound = u64::from_le_bytes(body.array()?);
        if result_bound > MAX_RESULT_BOUND {
            return Err(Error::ResultBound(result_bound));
        }
        let form = body.count()?;
        let count = within(ENTRY_COUNT, body.count()?, 0, MAX_ENTRIES)?;
        body.reserved(8)?;
        let point = body.take(header.g2_bytes())?;
        let (diagonal, entries): (&[_], &[_]) = match form {
            DIAGONAL if count == n => (body.take(4 * n)?.as_chunks().0, &[]),
            DIAGONAL => return Err(Error::Malformed("a diagonal must have n weights")),
            ENTRIES => (&[], body.take(8 * count)?.as_chunks().0),
            _ => return Err(Error::Malformed("the matrix is stored in an unknown form")),
        };
        body.finish()?;
        check_entries(n, entries)?;
        Ok(Self { header, n, result_bound, point, diagonal, entries })
    }

    /// Writes a function key file, refusing what [`KeyView::parse`] would.
    pub fn write(
        header: Header<'_>,
        result_bound: u64,
        point: &[u8],
        function: Function<'_>,
    ) -> Result<Vec<u8>, Error> {
        let (n, form, count, matrix): (_, _, _, Vec<u8>) = match function {
            Function::Diagonal(weights) => {
                let bytes = weights.iter().flat_map(|weight| weight.to_le_bytes());
                (weights.len(), DIAGONAL, weights.len(), bytes.collect())
            }
            Function::Entries { n, entries } => {
                let bytes = entries.iter().flat_map(Entry::encode);
                (n, ENTRIES, entries.len(), bytes.collect())
            }
        };
        let word = |value: usize| (value as u32).to_le_bytes();
        let parts: [&[u8]; _] = [
            &word(within(DIMENSION, n, 1, MAX_DIMENSION)?),
            &[0; 4],
            &result_bound.to_le_bytes(),
            &word(form),
            &word(within(ENTRY_COUNT, count, 0, MAX_ENTRIES)?),
            &[0; 8],
            sized(point, header.g2_bytes())?,
            &matrix,
        ];
        let bytes = file::write(Kind::FunctionKey, header, &parts)?;
        KeyView::parse(&bytes)?;
        Ok(bytes)
    }

    pub fn header(&self) -> Header<'a> {
        self.header
    }

    /// The number of coordinates.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The largest magnitude of a result that this key decrypts.
    pub fn result_bound(&self) -> u64 {
        self.result_bound
    }

    /// The key's point in G2.
    pub fn point(&self) -> &'a [u8] {
        self.point
    }

    /// The weights, if F is stored as a diagonal.
    pub fn diagonal(&self) -> Option<Weights<'a>> {
        (!self.diagonal.is_empty()).then_some(Weights(self.diagonal))
    }

    /// The non-zero entries of F in either form, strictly sorted by column and then by row.
    pub fn entries(&self) -> impl Iterator<Item = Entry> + Clone + use<'a> {
        let diagonal = (0..).zip(Weights(self.diagonal).iter());
        let diagonal = diagonal.map(|(i, weight)| Entry { row: i, column: i, weight });
        diagonal.filter(|entry| entry.weight != 0).chain(self.entries.iter().map(Entry::decode))
    }
}

fn check_entries(n: usize, entries: &[[u8; 8]]) -> Result<(), Error> {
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
