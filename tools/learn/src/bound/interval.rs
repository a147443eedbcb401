//! Interval arithmetic. It is loose, but quick, and it bounds every value on the way to a score.

use crate::Input;

/// For a sum whose terms are `weight * t`, each t between zero and its limit: how far it can go up, and how far down.
pub(super) fn parts(weights: &[i64], limits: impl Iterator<Item = i64>) -> Option<[i64; 2]> {
    let mut parts = [0i64; 2];
    for (weight, limit) in weights.iter().zip(limits) {
        let part = &mut parts[usize::from(*weight < 0)];
        *part = part.checked_add(weight.checked_abs()?.checked_mul(limit)?)?;
    }
    Some(parts)
}

/// A bound on the square of each hidden unit.
pub(super) fn squares(input: &Input, projection: &[Vec<i64>]) -> Option<Vec<i64>> {
    let square = |row: &Vec<i64>| {
        let [up, down] = parts(row, std::iter::repeat(input.bound.into()))?;
        up.max(down).checked_pow(2)
    };
    projection.iter().map(square).collect()
}

/// A bound on every score, or `None` if a value on the way may overflow.
pub(crate) fn bound(input: &Input, projection: &[Vec<i64>], diagonals: &[Vec<i64>]) -> Option<u64> {
    let squares = squares(input, projection)?;
    diagonals.iter().try_fold(0, |bound: u64, row| {
        let [up, down] = parts(row, squares.iter().copied())?;
        Some(bound.max(up.max(down).unsigned_abs()))
    })
}
