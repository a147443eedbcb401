//! The function key file.

use alloc::vec::Vec;

use crate::file::{self, sized};
use crate::function::{DENSE, DIAGONAL, ENTRIES, check_bound, check_entries};
use crate::limits::{MAX_DENSE_ENTRIES, MAX_DIMENSION, MAX_ENTRIES, MAX_RESULT_BOUND};
use crate::{Entry, Error, Function, Header, Kind, Weights, within};

const DIMENSION: &str = "the key's dimension";
const CONSTANT_TIME: u32 = 1;

/// What a key declares. All of it is public.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// The largest magnitude of a result that the key decrypts.
    pub result_bound: u64,
    /// The largest magnitude of a weight; not zero. Without it, a weight is any 32-bit integer.
    pub weight_bound: Option<u32>,
    /// Every request that uses the key runs in constant time.
    pub constant_time: bool,
}

impl Policy {
    /// Variable time, with no bound on the weights.
    pub fn bounded(result_bound: u64) -> Policy {
        Policy { result_bound, weight_bound: None, constant_time: false }
    }
}

fn check_count(weights: usize, constant_time: bool) -> Result<usize, Error> {
    within("the number of the key's weights", weights, 0, if constant_time { MAX_DENSE_ENTRIES } else { MAX_ENTRIES })
}

/// A function key file of sound structure.
#[derive(Clone, Copy)]
pub struct KeyView<'a> {
    header: Header<'a>,
    n: usize,
    policy: Policy,
    point: &'a [u8],
    form: usize,
    // One of these two is empty.
    weights: Weights<'a>,
    entries: &'a [[u8; 8]],
}

impl<'a> KeyView<'a> {
    /// Checks that `bytes` is exactly one function key file, and that F keeps to its form and its
    /// bound. For a diagonal or dense F, no weight steers a branch.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let (header, mut body) = file::open(bytes, Kind::FunctionKey)?;
        let n = within(DIMENSION, body.count()?, 1, MAX_DIMENSION)?;
        let flags = u32::from_le_bytes(body.array()?);
        if flags & !CONSTANT_TIME != 0 {
            return Err(Error::Flags(flags & !CONSTANT_TIME));
        }
        let result_bound = u64::from_le_bytes(body.array()?);
        if result_bound > MAX_RESULT_BOUND {
            return Err(Error::ResultBound(result_bound));
        }
        let form = body.count()?;
        let count = check_count(body.count()?, flags == CONSTANT_TIME)?;
        let weight_bound = Some(u32::from_le_bytes(body.array()?)).filter(|&bound| bound != 0);
        let policy = Policy { result_bound, weight_bound, constant_time: flags == CONSTANT_TIME };
        body.reserved(4)?;
        let point = body.take(header.g2_bytes())?;
        let (weights, entries): (&[_], &[_]) = match form {
            DIAGONAL if count != n => return Err(Error::Malformed("a diagonal must have n weights")),
            DENSE if count != n * n => return Err(Error::Malformed("a dense matrix must have n x n weights")),
            DIAGONAL | DENSE => (body.take(4 * count)?.as_chunks().0, &[]),
            ENTRIES if policy.constant_time => {
                return Err(Error::Malformed("a constant-time key must be stored as a diagonal or a dense matrix"));
            }
            ENTRIES => (&[], body.take(8 * count)?.as_chunks().0),
            _ => return Err(Error::Malformed("the matrix is stored in an unknown form")),
        };
        body.finish()?;
        check_entries(n, entries)?;
        let weights = Weights(weights);
        if let Some(bound) = weight_bound {
            let all = weights.iter().chain(entries.iter().map(|entry| Entry::decode(entry).weight));
            check_bound(all, bound)?;
        }
        Ok(Self { header, n, policy, point, form, weights, entries })
    }

    /// Writes a function key file, refusing what [`KeyView::parse`] would.
    pub fn write(header: Header<'_>, policy: Policy, point: &[u8], function: Function<'_>) -> Result<Vec<u8>, Error> {
        if policy.weight_bound == Some(0) {
            return Err(Error::Malformed("a weight bound must be at least 1"));
        }
        let (n, form, count, matrix) = function.encode();
        let word = |value: usize| (value as u32).to_le_bytes();
        let parts: [&[u8]; _] = [
            &word(within(DIMENSION, n, 1, MAX_DIMENSION)?),
            &(u32::from(policy.constant_time) * CONSTANT_TIME).to_le_bytes(),
            &policy.result_bound.to_le_bytes(),
            &word(form),
            &word(check_count(count, policy.constant_time)?),
            &policy.weight_bound.unwrap_or(0).to_le_bytes(),
            &[0; 4],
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

    pub fn policy(&self) -> Policy {
        self.policy
    }

    /// See [`Policy`].
    pub fn result_bound(&self) -> u64 {
        self.policy.result_bound
    }

    /// See [`Policy`].
    pub fn weight_bound(&self) -> Option<u32> {
        self.policy.weight_bound
    }

    /// See [`Policy`].
    pub fn constant_time(&self) -> bool {
        self.policy.constant_time
    }

    /// The key's point in G2.
    pub fn point(&self) -> &'a [u8] {
        self.point
    }

    /// The n weights, if F is stored as a diagonal.
    pub fn diagonal(&self) -> Option<Weights<'a>> {
        (self.form == DIAGONAL).then_some(self.weights)
    }

    /// The n x n weights, column by column, if F is stored in full.
    pub fn dense(&self) -> Option<Weights<'a>> {
        (self.form == DENSE).then_some(self.weights)
    }

    /// The non-zero entries of F in any form, strictly sorted by column and then by row. This
    /// branches on the weights.
    pub fn entries(&self) -> impl Iterator<Item = Entry> + Clone + use<'a> {
        let (n, dense) = (self.n, self.form == DENSE);
        let placed = self.weights.iter().enumerate().filter(|&(_, weight)| weight != 0).map(move |(i, weight)| {
            let (row, column) = if dense { (i % n, i / n) } else { (i, i) };
            Entry { row: row as u16, column: column as u16, weight }
        });
        placed.chain(self.entries.iter().map(Entry::decode))
    }
}

/// Shows only what is public.
impl core::fmt::Debug for KeyView<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut view = f.debug_struct("KeyView");
        view.field("header", &self.header).field("n", &self.n).field("policy", &self.policy).finish_non_exhaustive()
    }
}
