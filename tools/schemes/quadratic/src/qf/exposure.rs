//! How much a set of keys gives away. Keys combine linearly, so that is a matter of rank.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Function;

const PRIME: u128 = (1 << 61) - 1;

/// A warning, if these functions' results give at least two independent equations, and at least half as
/// many as there are unknowns. Those are the functions' coordinates, or the `inputs` that they were
/// projected from if those are fewer.
pub fn exposure(functions: &[Function], inputs: usize) -> Option<String> {
    let (rank, unknowns) = (rank(functions), functions.first()?.n().min(inputs));
    (rank > 1 && 2 * rank >= unknowns).then(|| {
        format!(
            "the keys give {rank} independent equations in {unknowns} unknowns, so their results reveal much of the \
             input; a set that gives only a label reveals less"
        )
    })
}

/// By their values at as many pseudo-random points, modulo a prime. That is too low with a chance below 2^-50.
fn rank(functions: &[Function]) -> usize {
    let n = functions.iter().map(Function::n).max().unwrap_or(0);
    let random = |seed| u128::from(BuildHasherDefault::<DefaultHasher>::default().hash_one(seed)) % PRIME;
    let values = |point: usize| {
        let [x, y] = [0, 1].map(|side| Vec::from_iter((0..n).map(|i| random((point, side, i)))));
        let term = |(i, j, weight): (usize, usize, i32)| {
            x[i] * y[j] % PRIME * i128::from(weight).rem_euclid(PRIME as i128) as u128 % PRIME
        };
        Vec::from_iter(functions.iter().map(|function| function.terms().map(term).sum::<u128>() % PRIME))
    };
    let mut rows: Vec<_> = (0..functions.len()).map(values).collect();
    let mut rank = 0;
    while let Some(row) = rows.pop() {
        let Some(pivot) = row.iter().position(|&value| value != 0) else { continue };
        rank += 1;
        for other in &mut rows {
            let factor = PRIME - other[pivot];
            other.iter_mut().zip(&row).for_each(|(value, own)| *value = (*value * row[pivot] + own * factor) % PRIME);
        }
    }
    rank
}

#[test]
fn only_independent_keys_count() {
    let diagonals = |rows: &[[i32; 6]]| Vec::from_iter(rows.iter().map(|row| Function::diagonal(row).unwrap()));
    let (a, b, c) = ([1, 2, 0, 0, -5, 1], [0, 1, 1, 0, 0, 7], [0, 0, 0, 9, 0, 0]);
    let dependent = diagonals(&[a, b, std::array::from_fn(|i| 3 * a[i] - b[i]), [0; 6]]);
    assert_eq!((rank(&dependent), exposure(&dependent, 100)), (2, None));
    assert!(exposure(&dependent, 4).unwrap().contains("2 independent equations in 4 unknowns"));
    assert!(exposure(&diagonals(&[a, b, c]), 100).unwrap().contains("3 independent equations in 6 unknowns"));
    assert_eq!(exposure(&diagonals(&[a]), 1), None);
}
