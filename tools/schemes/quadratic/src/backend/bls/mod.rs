//! BLS12-381, on blst's arithmetic. No branch or address depends on a scalar or a value, except to refuse one.
//!
//! Encryption multiplies every base by the same two scalars. So the bases go through the same steps in blocks, and
//! share the inversion of each affine addition.

mod comb;
mod field;
mod lanes;
mod point;
mod scalar;
mod secret;
#[cfg(test)]
mod tests;
mod windows;

use comb::{Comb, Digits, Endomorphism};
use field::{Field, Fp, Fp2};
use lanes::Lanes;
use point::{Affine, Coordinate};
use rayon::prelude::*;
use scalar::Fr;
use windows::Windows;
use zeroize::Zeroizing;

use super::{Backend, Bases, Factors, Scalar};
use crate::PointFault;
use crate::ark::Bls12381;

/// Bases in a block. More would leave the cache, and fewer would pay too much for each inversion.
const BLOCK: usize = 64;

impl Backend for Bls12381 {
    type Scalar = Fr;
    type G1 = Blocks<Fp>;
    type G2 = Blocks<Fp2>;
}

pub struct Blocks<F: Field> {
    combs: Vec<Comb<F>>,
    /// The bases at infinity, as a projection's row of zeros gives. The generator stands in for them in `combs`.
    infinite: Vec<usize>,
}

impl<F: Coordinate> Bases for Blocks<F> {
    type Scalar = Fr;

    fn multiples(scalars: &[Fr]) -> Vec<Vec<u8>> {
        let multiple = |scalar| F::times_generator(scalar).encode();
        match scalars {
            [one] => vec![multiple(one)],
            many => many.par_iter().map(multiple).collect(),
        }
    }

    fn prepare(points: &[&[u8]]) -> Result<Self, PointFault> {
        let points = points.iter().map(|point| Affine::decode(point)).collect::<Result<Vec<_>, _>>()?;
        let infinite = (0..points.len()).filter(|&i| points[i].is_none()).collect();
        let points = Vec::from_iter(points.into_iter().map(|point| point.unwrap_or_else(F::generator)));
        let endomorphism = Endomorphism::new();
        let combs: Option<_> = points.par_chunks(BLOCK).map(|block| Comb::new(block, &endomorphism)).collect();
        Ok(Blocks { combs: combs.ok_or(PointFault::OutsideSubgroup)?, infinite })
    }

    fn mask(&self, values: &[i64], bound: u64, factors: &[Factors<Fr>; 2]) -> Vec<[Vec<u8>; 2]> {
        let digits = factors.each_ref().map(|factors| Digits::new(factors.base));
        let windows = factors.each_ref().map(|factors| Windows::new(factors.value, bound));
        let block = |(comb, values): (&Comb<F>, &[i64])| {
            let mut lanes = Lanes::new(2 * values.len());
            let mut sums = comb.times(&digits, &mut lanes);
            Windows::add(&windows, values, &mut sums, &mut lanes);
            assert!(lanes.is_sound(), "the factors are not random");
            let (first, second) = sums.split_at(values.len());
            Vec::from_iter(first.iter().zip(second).map(|(p, q)| [p.encode(), q.encode()]))
        };
        let mut points: Vec<_> = self.combs.par_iter().zip(values.par_chunks(BLOCK)).flat_map_iter(block).collect();
        for &i in &self.infinite {
            let scalars = Zeroizing::new(factors.each_ref().map(|factors| factors.value * Fr::of(values[i])));
            points[i] = scalars.each_ref().map(|scalar| F::times_generator(scalar).encode());
        }
        points
    }
}
