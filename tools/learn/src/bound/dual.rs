//! A certificate from approximate multipliers. A mistake here can only make its check fail.

use super::certificate::{Certificate, Rows, form, product, scaled};

/// Each multiplier is raised by this share of their mean, since one near zero must be nearly exact.
const FLOOR: f64 = 1.0 / 512.0;

/// The rounded Cholesky factor of a matrix, from its lower triangle. Its diagonal is first moved by `direction` times
/// more than what rounding can change in a row.
fn root(size: usize, lower: impl Fn(usize, usize) -> f64, direction: f64) -> Option<Rows> {
    let top = (0..size).map(|i| lower(i, i)).fold(1.0, f64::max);
    let shift = direction * size as f64 * (4.0 * top.sqrt() + top * 1e-13);
    let mut rows = vec![vec![0.0; size]; size];
    for i in 0..size {
        for j in 0..=i {
            let rest = lower(i, j) - rows[i][..j].iter().zip(&rows[j]).map(|(a, b)| a * b).sum::<f64>();
            rows[i][j] =
                if j < i { rest / rows[j][j] } else { Some(rest + shift).filter(|&pivot| pivot > 0.0)?.sqrt() };
        }
    }
    Some(rows.iter().map(|row| row.iter().map(|entry| entry.round() as i64).collect()).collect())
}

/// For the first of the `aims` that the multipliers seem to prove.
pub(super) fn propose(
    matrix: &[Vec<i64>],
    weights: &[i64],
    multipliers: &[f32],
    aims: &mut dyn Iterator<Item = f64>,
) -> Option<Certificate> {
    let mean = multipliers.iter().map(|&each| f64::from(each)).sum::<f64>() / multipliers.len() as f64;
    let shares = Vec::from_iter(multipliers.iter().map(|&each| (f64::from(each) / mean + FLOOR).sqrt().recip()));
    // The rows of B get as many bits as the check can multiply by the weights.
    let length = |row: &Vec<i64>| row.iter().zip(&shares).map(|(&m, s)| (m as f64 * s).powi(2)).sum::<f64>().sqrt();
    let heaviest = weights.iter().fold(1.0, |most: f64, &weight| most.max((weight as f64).abs()));
    let unit = (55f64.exp2() / heaviest).min(40f64.exp2()) / matrix.iter().map(length).fold(1.0, f64::max);
    let scales = Vec::from_iter(shares.iter().map(|share| ((share * unit) as i64).max(1)));

    let b = scaled(matrix, &scales)?;
    let factor = match matrix.len() < scales.len() {
        true => Some(product(&b, &b).and_then(|gram| root(gram.len(), |i, j| gram[i][j] as f64, 1.0))?),
        false => None,
    };
    let form = form(factor.as_ref().unwrap_or(&b), weights)?;
    let radius: f64 = scales.iter().map(|&scale| (scale as f64).powi(-2)).sum();
    let (ceiling, root) = aims.map(|aim| 4.0 * aim / radius).find_map(|ceiling| {
        let rest = |i: usize, j: usize| if i == j { ceiling } else { 0.0 } - form[i][j] as f64;
        Some((ceiling as i128, root(form.len(), rest, -1.0)?))
    })?;
    Some(Certificate { scales, factor, ceiling, root })
}
