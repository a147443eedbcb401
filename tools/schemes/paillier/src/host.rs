//! What Paillier's routes compute, on this host.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed};
use rayon::prelude::*;
use scotopic_paillier::files::Content;

use crate::error::invalid;
use crate::product::Multiplier;
use crate::secret::fixed;
use crate::square::Square;
use crate::{Error, PublicKey, wire};

/// A list of one value stands for that value everywhere.
fn at<T>(values: &[T], index: usize) -> &T {
    &values[index % values.len()]
}

/// `b` has ciphertexts or plaintexts.
pub fn add(key: &PublicKey, a: &[BigUint], content: Content, b: &[BigUint]) -> Vec<BigUint> {
    let multiplier = Multiplier::new(key.square());
    let sum = |index: usize| match content {
        Content::Plaintexts => multiplier.product(at(a, index), &key.bare(at(b, index))),
        _ => multiplier.product(at(a, index), at(b, index)),
    };
    (0..a.len().max(b.len())).into_par_iter().map(sum).collect()
}

/// Each of so many sums has so many terms. `places` gives the ciphertext and the factor of a term of a sum.
pub fn combine(
    key: &PublicKey,
    (ciphertexts, factors): (&[BigUint], &[BigInt]),
    [sums, terms]: [usize; 2],
    places: impl Fn(usize, usize) -> [usize; 2] + Sync,
) -> Result<Vec<BigUint>, Error> {
    let (square, bits) = (Square::new(key.n())?, wire::bits(factors) as u32);
    let inverses = if factors.iter().any(Signed::is_negative) { inverses(key, ciphertexts)? } else { Vec::new() };
    let term = |sum: usize, term: usize| {
        let [ciphertext, factor] = places(sum, term);
        let factor = at(factors, factor);
        let base = at(if factor.is_negative() { &inverses } else { ciphertexts }, ciphertext);
        match bits {
            0 | 1 if factor.magnitude().is_one() => base.clone(),
            _ => square.power(&BigUint::one(), base, &fixed(factor.magnitude(), bits.into()), bits.max(1)),
        }
    };
    let multiplier = Multiplier::new(key.square());
    let sum = |sum| (0..terms).into_par_iter().map(|own| term(sum, own)).reduce_with(|a, b| multiplier.product(&a, &b));
    Ok((0..sums).into_par_iter().filter_map(sum).collect())
}

/// With one inversion for all.
fn inverses(key: &PublicKey, values: &[BigUint]) -> Result<Vec<BigUint>, Error> {
    let (modulus, mut product) = (key.square(), BigUint::one());
    let step = |value: &BigUint, product: &mut BigUint| {
        let next = &*product * value % modulus;
        std::mem::replace(product, next)
    };
    let mut earlier = Vec::from_iter(values.iter().map(|value| step(value, &mut product)));
    let mut inverse = product.modinv(modulus).ok_or_else(|| invalid("a ciphertext is not coprime to N"))?;
    earlier.iter_mut().zip(values).rev().for_each(|(own, value)| *own = step(value, &mut inverse) * &*own % modulus);
    Ok(earlier)
}
