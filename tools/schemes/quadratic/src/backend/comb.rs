//! Lim and Lee's comb, for multiplying many fixed points by one scalar.

use ark_ec::CurveGroup;
use ark_ff::{BigInteger, PrimeField};
use rayon::prelude::*;
use zeroize::Zeroizing;

const TEETH: usize = 5;
/// Bits of a scalar between two teeth.
const GAP: usize = 256usize.div_ceil(TEETH);

/// For each point P, every sum of some of the 2^(k `GAP`) P.
pub struct Combs<G: CurveGroup>(Vec<Vec<G::Affine>>);

impl<G: CurveGroup> Combs<G> {
    pub fn new(points: &[G::Affine]) -> Self {
        let sums = |&point: &G::Affine| {
            let (mut sums, mut tooth) = (vec![G::zero()], G::from(point));
            for k in 0..TEETH {
                (0..GAP * k.min(1)).for_each(|_| _ = tooth.double_in_place());
                (0..1 << k).for_each(|i| sums.push(sums[i] + tooth));
            }
            G::normalize_batch(&sums)
        };
        Combs(points.par_iter().map(sums).collect())
    }

    pub fn times(&self, scalar: G::ScalarField) -> Vec<G> {
        let bits = Zeroizing::new(scalar.into_bigint());
        let digit = |place| (0..TEETH).map(|k| usize::from(bits.get_bit(k * GAP + place)) << k).sum();
        let digits: Zeroizing<Vec<usize>> = Zeroizing::new((0..GAP).rev().map(digit).collect());
        self.0
            .par_iter()
            .map(|sums| digits.iter().fold(G::zero(), |total, &digit| total.double() + sums[digit]))
            .collect()
    }
}
