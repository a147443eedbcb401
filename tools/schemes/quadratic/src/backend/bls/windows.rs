//! The plaintext's term: small secret multiples of one secret point.

use std::iter::successors;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::lanes::Lanes;
use super::point::{Affine, Coordinate};
use super::scalar::Fr;
use super::secret::sign_and_magnitude;

const BITS: u32 = 4;
const LARGEST_DIGIT: usize = (1 << BITS) - 1;

/// For each digit of a magnitude, the point's multiples for all its values but zero.
pub struct Windows<F: Coordinate>(Zeroizing<Vec<Affine<F>>>);

impl<F: Coordinate> Windows<F> {
    /// For the generator times `factor`, with as many digits as `bound` has.
    pub fn new(factor: Fr, bound: u64) -> Self {
        let digits = (u64::BITS - bound.leading_zeros()).div_ceil(BITS) as usize;
        let mut table = Zeroizing::new(Vec::with_capacity(digits * LARGEST_DIGIT));
        let mut unit = Zeroizing::new(F::times_generator(&factor));
        for _ in 0..digits {
            let mut multiples = successors(Some(*unit), |multiple| Some(F::sum(multiple, &unit)));
            table.extend(multiples.by_ref().take(LARGEST_DIGIT));
            *unit = multiples.next().expect("they never end");
        }
        Windows(table)
    }

    /// Adds each value's multiple of the first point to the first half of `sums`, and of the second to the second. The
    /// sums are multiples by other random factors, so none meets its term but with a chance of 2/r.
    pub fn add(points: &[Self; 2], values: &[i64], sums: &mut [Affine<F>], lanes: &mut Lanes<F>) {
        let (mut terms, mut added) = (Zeroizing::new(sums.to_vec()), Zeroizing::new(sums.to_vec()));
        for window in 0..points[0].0.len() / LARGEST_DIGIT {
            let digits = || {
                let signed = values.iter().chain(values).map(|&value| sign_and_magnitude(value));
                signed.map(|(negative, size)| (negative, size >> (BITS * window as u32) & LARGEST_DIGIT as u64))
            };
            for (lane, (negative, digit)) in digits().enumerate() {
                let table = &points[lane / values.len()].0[window * LARGEST_DIGIT..][..LARGEST_DIGIT];
                terms[lane] = Affine::look_up(table, digit.wrapping_sub(1)).negate_if(negative);
            }
            added.copy_from_slice(sums);
            lanes.add(&mut added, &terms);
            for (lane, (_, digit)) in digits().enumerate() {
                sums[lane].assign_if(&added[lane], digit.ct_ne(&0));
            }
        }
    }
}
