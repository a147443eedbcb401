//! A score as a quadratic form of x, in integers.

use serde::{Deserialize, Serialize};

/// A key's weights have 32 bits.
pub(crate) const MAX_WEIGHT: i64 = 1 << 30;

/// x' S x for a symmetric S, of which it has each row from the diagonal on. A linear score has only the bias's row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Form(pub Vec<Vec<i64>>);

impl Form {
    pub(crate) fn is_linear(&self) -> bool {
        self.0.len() == 1
    }

    pub(crate) fn is_sound(&self, coordinates: usize) -> bool {
        let is_sound = |(index, row): (usize, &Vec<i64>)| {
            index + row.len() == coordinates && row.iter().all(|weight| (-MAX_WEIGHT..=MAX_WEIGHT).contains(weight))
        };
        [1, coordinates].contains(&self.0.len()) && self.0.iter().enumerate().all(is_sound)
    }

    /// Its [`magnitude`] must be below 2^62.
    pub(crate) fn score(&self, x: &[i64]) -> i64 {
        self.0.iter().enumerate().map(|(i, row)| x[i] * (row[0] * x[i] + 2 * dot(&row[1..], &x[i + 1..]))).sum()
    }

    /// Each row, column and weight that it has.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (usize, usize, i64)> {
        self.0.iter().enumerate().flat_map(|(i, row)| (i..).zip(row).map(move |(j, &weight)| (i, j, weight)))
    }

    /// No x whose coordinates are within these ends, of which the first are the bias, gives a larger magnitude.
    pub(crate) fn bound(&self, ends: &[[i32; 2]]) -> u128 {
        let term =
            |(i, j, weight): (usize, usize, i64)| monomial(ends, i, j).map(|end| i128::from(end) * i128::from(weight));
        let [low, high] = self.terms().map(term).fold([0, 0], |[low, high], [a, b]| [low + a.min(b), high + a.max(b)]);
        low.unsigned_abs().max(high.unsigned_abs())
    }

    /// Of any sum of its terms.
    pub(crate) fn magnitude(&self, ends: &[[i32; 2]]) -> u128 {
        let largest = |i, j| monomial(ends, i, j).map(i64::unsigned_abs).into_iter().fold(0, u64::max);
        self.terms().map(|(i, j, weight)| u128::from(largest(i, j)) * u128::from(weight.unsigned_abs())).sum()
    }

    pub(crate) fn matrix(&self) -> Vec<Vec<i64>> {
        let entry = |i: usize, j: usize| self.0[i.min(j)][i.abs_diff(j)];
        (0..self.0.len()).map(|i| (0..self.0.len()).map(|j| entry(i, j)).collect()).collect()
    }
}

pub(crate) fn dot(left: &[i64], right: &[i64]) -> i64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

/// The least and the greatest value of what a weight multiplies.
pub(crate) fn monomial(ends: &[[i32; 2]], i: usize, j: usize) -> [i64; 2] {
    let [[a, b], [c, d]] = [ends[i], ends[j]].map(|own| own.map(i64::from));
    let products = if i == j {
        [a * a, b * b, 0.clamp(a, b).pow(2), a * a]
    } else {
        [a * c, a * d, b * c, b * d].map(|own| 2 * own)
    };
    [products.into_iter().fold(i64::MAX, i64::min), products.into_iter().fold(i64::MIN, i64::max)]
}

/// Linear forms as a network of two units each, since (h + bias)² - h² is linear in h. An even constant takes one more.
pub(crate) fn layers(forms: &[Form]) -> [Vec<Vec<i64>>; 2] {
    let mut projection = Vec::new();
    for Form(rows) in forms {
        projection.extend([1, 0].map(|step| [&[(rows[0][0] >> 1) + step], &rows[0][1..]].concat()));
    }
    let is_even = |form: &Form| form.0[0][0] % 2 == 0;
    if forms.iter().any(is_even) {
        projection.push((0..projection[0].len()).map(|index| (index == 0).into()).collect());
    }
    let weight = |own: usize, unit: usize| match unit.checked_sub(2 * own) {
        _ if unit == 2 * forms.len() => -i64::from(is_even(&forms[own])),
        Some(0) => 1,
        Some(1) => -1,
        _ => 0,
    };
    let diagonals = (0..forms.len()).map(|own| (0..projection.len()).map(|unit| weight(own, unit)).collect()).collect();
    [projection, diagonals]
}

#[test]
fn the_layers_give_the_linear_scores_and_no_input_passes_the_bound() {
    let (forms, ends) =
        ([[7, 3, -2], [-4, 0, 5], [-3, -1, 1]].map(|row| Form(vec![row.into()])), [[3, 3], [-2, 4], [1, 5]]);
    let ([projection, diagonals], dense) = (layers(&forms), Form(vec![vec![1, -2, 3], vec![-4, 1], vec![2]]));
    for x in (-2..=4).flat_map(|a| (1..=5).map(move |b| [3, a, b])) {
        let squares = Vec::from_iter(projection.iter().map(|row| dot(row, &x).pow(2)));
        assert!(diagonals.iter().map(|row| dot(row, &squares)).eq(forms.iter().map(|form| form.score(&x))));
        assert_eq!(dense.score(&x), dot(&Vec::from_iter(dense.matrix().iter().map(|row| dot(row, &x))), &x));
        assert!(
            forms.iter().chain([&dense]).all(|form| u128::from(form.score(&x).unsigned_abs()) <= form.bound(&ends))
        );
    }
    assert_eq!(forms[0].bound(&ends), 63 + 72 - 12);
}
