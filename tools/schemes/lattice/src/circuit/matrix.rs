//! A plain matrix times an encrypted vector, by its diagonals, in baby steps and giant steps.

use super::Plain;
use super::gates::{Gates, Wire};
use crate::Error;

/// Rows or columns.
pub const MAX_SIDE: usize = 256;

struct Product<'a> {
    rows: &'a [Vec<i64>],
    magnitude: u64,
    /// Row i takes its slot i + k for diagonal k.
    source: Wire,
    /// The column that a slot of the source holds.
    column: &'a dyn Fn(usize) -> Option<usize>,
    baby_steps: usize,
}

/// The vector's slots beyond the matrix's columns do not count. If they are known to be zero, it takes half the work.
pub fn multiply(gates: &mut Gates, rows: Vec<Vec<i64>>, vector: Wire) -> Result<Wire, Error> {
    let columns = rows.first().map_or(0, Vec::len);
    if ![rows.len(), columns].iter().all(|side| (1..=MAX_SIDE).contains(side))
        || rows.iter().any(|row| row.len() != columns)
    {
        return Err(Error::Values(format!("a matrix has 1 to {MAX_SIDE} rows of one length, from 1 to {MAX_SIDE}")));
    }
    let period = rows.len().max(columns).next_power_of_two();
    let (shifted, repeats) = (gates.rotate(vector, -(period as i64))?, vector.length <= period);
    let (source, diagonals) = if repeats { (gates.add(vector, shifted)?, period) } else { (shifted, 2 * period) };
    let column = |slot: usize| if repeats { Some(slot % period) } else { slot.checked_sub(period) };
    let (magnitude, baby_steps) = (gates.magnitude(&Plain::Matrix(rows.clone()))?, 1 << (diagonals.ilog2() / 2));
    let total = Product { rows: &rows, magnitude, source, column: &column, baby_steps }.sum(gates, 0, diagonals)?;
    Ok(Wire { length: rows.len(), ..total.expect("a matrix has a diagonal") })
}

impl Product<'_> {
    /// The terms of so many diagonals, still to be rotated by `first`. Halving needs only keys for powers of two.
    fn sum(&self, gates: &mut Gates, first: usize, count: usize) -> Result<Option<Wire>, Error> {
        let mut terms = Vec::new();
        if count > self.baby_steps {
            terms.extend(self.sum(gates, first, count / 2)?);
            let later = self.sum(gates, first + count / 2, count / 2)?;
            terms.extend(later.map(|later| gates.rotate(later, count as i64 / 2)).transpose()?);
        }
        for step in (0..count).filter(|_| count <= self.baby_steps) {
            let entry = |(i, row): (usize, &Vec<i64>)| row.get((self.column)(i + first + step)?).copied();
            let entries = Vec::from_iter(self.rows.iter().enumerate().map(entry));
            if entries.iter().any(Option::is_some) {
                let values =
                    Vec::from_iter(std::iter::repeat_n(None, first).chain(entries).map(Option::unwrap_or_default));
                let rotated = gates.rotate(self.source, step as i64)?;
                terms.push(gates.multiply_part(rotated, &values, self.magnitude)?);
            }
        }
        let mut terms = terms.into_iter();
        terms.next().map(|first| terms.try_fold(first, |sum, term| gates.add(sum, term))).transpose()
    }
}
