//! A proof that `z' M' D M z / 4` stays below some number on the cube, and its check in integers.
//!
//! Let B be M with column i times `scales[i]`. Then M z = B y, where `|y|^2 <= t`, the sum of `1 / scales[i]^2`. If
//! F F' - B B' is positive semidefinite, then B y = F u for some u with `|u|^2 <= t`. If `ceiling` I - F' D F is so
//! too, the form is at most `ceiling` t. F is square, so both matrices have only as many rows as there are hidden units.
//!
//! A symmetric matrix is positive semidefinite if it is some R R' plus a matrix whose diagonal dominates.

/// With at most 2^12 terms, no sum of products of such entries leaves an `i128`.
const MAX_ENTRY: u64 = 1 << 56;
const MAX_TERMS: usize = 1 << 12;
/// The bits that t's terms keep below the point.
const FRACTION: u32 = 12;

pub(super) type Rows = Vec<Vec<i64>>;

#[derive(Clone)]
pub(super) struct Certificate {
    pub scales: Vec<i64>,
    /// F, or `None` for B itself.
    pub factor: Option<Rows>,
    pub ceiling: i128,
    /// R, for `ceiling` I - F' D F.
    pub root: Rows,
}

/// Each row times the factors, entry by entry.
pub(super) fn scaled(rows: &[Vec<i64>], factors: &[i64]) -> Option<Rows> {
    let row = |row: &Vec<i64>| {
        let products = row.iter().zip(factors).map(|(entry, factor)| entry.checked_mul(*factor));
        products.collect::<Option<_>>().filter(|_| row.len() == factors.len())
    };
    rows.iter().map(row).collect()
}

pub(super) fn transposed(rows: &[Vec<i64>]) -> Rows {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}

/// The lower triangle of `left` times the transpose of `right`. A short row ends in zeros.
pub(super) fn product(left: &[Vec<i64>], right: &[Vec<i64>]) -> Option<Vec<Vec<i128>>> {
    let is_small = |row: &Vec<i64>| row.len() <= MAX_TERMS && row.iter().all(|entry| entry.unsigned_abs() <= MAX_ENTRY);
    let dot = |a: &[i64], b: &[i64]| a.iter().zip(b).map(|(&a, &b)| i128::from(a) * i128::from(b)).sum();
    let row = |(i, row): (usize, &Vec<i64>)| right[..=i].iter().map(|other| dot(row, other)).collect();
    (left.len() == right.len() && left.iter().chain(right).all(is_small))
        .then(|| left.iter().enumerate().map(row).collect())
}

/// The lower triangle of F' D F.
pub(super) fn form(factor: &[Vec<i64>], weights: &[i64]) -> Option<Vec<Vec<i128>>> {
    let columns = factor.iter().all(|row| row.len() == factor[0].len()).then(|| transposed(factor))?;
    product(&scaled(&columns, weights)?, &columns)
}

/// Whether each diagonal entry of a symmetric matrix is at least the sum of the other magnitudes in its row.
fn dominates(size: usize, lower: impl Fn(usize, usize) -> i128) -> bool {
    (0..size).all(|i| {
        let mut others = (0..size).filter(|&j| j != i).map(|j| lower(i.max(j), i.min(j)).abs());
        others.try_fold(lower(i, i), i128::checked_sub).is_some_and(|rest| rest >= 0)
    })
}

impl Certificate {
    /// What it proves of the whole numbers that the form takes, if it proves anything.
    pub fn check(&self, matrix: &[Vec<i64>], weights: &[i64]) -> Option<u64> {
        let ceiling = u128::try_from(self.ceiling).ok()?.checked_mul(1 << FRACTION)?;
        let b = scaled(matrix, &self.scales)?;
        if let Some(factor) = &self.factor {
            let (outer, inner) = (product(factor, factor)?, product(&b, &b)?);
            (outer.len() == inner.len() && dominates(outer.len(), |i, j| outer[i][j] - inner[i][j])).then_some(())?;
        }
        let (form, square) = (form(self.factor.as_ref().unwrap_or(&b), weights)?, product(&self.root, &self.root)?);
        let rest = |i: usize, j: usize| if i == j { self.ceiling } else { 0 } - form[i][j] - square[i][j];
        (form.len() == square.len() && dominates(form.len(), rest)).then_some(())?;

        let sum = self.scales.iter().try_fold(0, |sum: u128, scale| {
            sum.checked_add(ceiling.checked_div(u128::from(scale.unsigned_abs()).pow(2))?.checked_add(1)?)
        })?;
        u64::try_from(sum >> (FRACTION + 2)).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_false_claim_fails_whichever_part_makes_it() {
        // (2 z0 + 2 z1 + 2 z2 + 2 z3)^2 * 5 / 4 reaches 80.
        let check = |certificate: &Certificate| certificate.check(&[vec![2; 4]], &[5]);
        let sound = Certificate { scales: vec![3; 4], factor: Some(vec![vec![12]]), ceiling: 720, root: vec![vec![0]] };
        assert_eq!(check(&sound), Some(80));
        let direct = Certificate { factor: None, root: vec![vec![0]; 4], ..sound.clone() };
        assert_eq!(check(&direct), Some(80));
        for unsound in [
            Certificate { ceiling: 719, ..sound.clone() },
            Certificate { ceiling: 719, ..direct.clone() },
            Certificate { ceiling: 540, ..direct.clone() },
            Certificate { ceiling: 605, factor: Some(vec![vec![11]]), ..sound.clone() },
            Certificate { ceiling: 0, factor: Some(vec![]), root: vec![], ..sound.clone() },
            Certificate { ceiling: 0, factor: Some(vec![vec![i64::MIN; 4]]), ..sound.clone() },
            Certificate { ceiling: 0, root: vec![], ..sound.clone() },
            Certificate { scales: vec![4, 3, 3, 3], ..sound.clone() },
            Certificate { scales: vec![6], ..sound.clone() },
            Certificate { scales: vec![6, 0, 0, 0], ..sound.clone() },
        ] {
            assert_eq!(check(&unsound), None);
        }
    }
}
