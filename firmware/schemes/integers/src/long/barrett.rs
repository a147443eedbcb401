//! Barrett's reduction, with a reciprocal from Newton's iteration.

use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs, limbs};
use scotopic_isa::Width;

use super::bits::{complement, field};
use super::{Factor, Shape, Term, multiply, sum};

/// Kept beyond the quotient's length in both of its factors, so that an estimate is at most one too small.
const GUARD_BITS: usize = 8;
/// The precision that one division of limbs gives.
const SEED_BITS: usize = 60;

/// A modulus m of l bits, for dividends of up to a given length.
pub struct Modulus {
    bits: usize,
    /// A quotient's length.
    quotient_bits: usize,
    /// 2^(l + 2) - m. Remainders are worked out modulo that power.
    negated: Limbs,
    negated_factor: Factor,
    /// To the quotient's precision, with the guard.
    reciprocal: Factor,
}

impl Modulus {
    /// `modulus` must not be zero. It reserves memory for itself and for one reduction at a time.
    pub async fn new(cores: &Cores, modulus: &[u64], dividend_bits: usize) -> Result<Modulus, Error> {
        let bits = limbs::length(modulus);
        let quotient_bits = dividend_bits.saturating_sub(bits) + 1;
        let (working, waiting) = working_bytes(cores.geometry().width, bits, quotient_bits);
        cores.reserve(working + waiting)?;
        let negated =
            sum(cores, &[Term::Plain(&complement(modulus, bits + 2)), Term::Plain(&[1])], 0..bits + 2).await?;
        let reciprocal = reciprocal(cores, modulus, quotient_bits + GUARD_BITS).await?;
        let reciprocal = Factor::new(cores, &reciprocal, (quotient_bits + GUARD_BITS).div_ceil(64)).await?;
        let negated_factor = Factor::new(cores, &negated, quotient_bits.div_ceil(64)).await?;
        Ok(Modulus { bits, quotient_bits, negated, negated_factor, reciprocal })
    }

    /// The most memory that [`Self::reduce`] takes.
    pub fn working_bytes(&self, width: Width) -> usize {
        working_bytes(width, self.bits, self.quotient_bits).0
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.negated) + self.negated_factor.bytes() + self.reciprocal.bytes()
    }

    /// No step depends on the dividend's value.
    pub async fn reduce(&self, cores: &Cores, dividend: &[u64]) -> Result<Limbs, Error> {
        let Modulus { bits, quotient_bits, ref negated, .. } = *self;
        // The dividend's lost bits cost the quotient less than 2^-7, and the reciprocal's error as little.
        let top = field(dividend, bits as isize - GUARD_BITS as isize, quotient_bits + GUARD_BITS);
        let point = quotient_bits + 2 * GUARD_BITS;
        let quotient = sum(cores, &self.reciprocal.times(cores, &top).await?, point..point + quotient_bits).await?;
        let mut terms = self.negated_factor.times(cores, &quotient).await?;
        terms.push(Term::Plain(dividend));
        let remainder = sum(cores, &terms, 0..bits + 2).await?;
        // That is below 2m. This carries if it is at least m.
        let carry = sum(cores, &[Term::Plain(&remainder), Term::Plain(negated)], 0..bits + 3).await?;
        let excess = field(&carry, bits as isize + 2, 1);
        sum(cores, &[Term::Plain(&remainder), Term::Scaled(negated, &excess)], 0..bits).await
    }
}

/// For the larger of a reduction's two products, and for the larger factor that waits meanwhile.
fn working_bytes(width: Width, bits: usize, quotient_bits: usize) -> (usize, usize) {
    let [modulus, quotient] = [bits, quotient_bits].map(|bits| (bits + 2 * GUARD_BITS).div_ceil(64));
    let larger =
        |bytes: fn(Width, usize, usize) -> usize| bytes(width, quotient, quotient).max(bytes(width, modulus, quotient));
    (larger(Shape::working_bytes), larger(Shape::spectrum_bytes))
}

/// At most 2^(l + `precision`) / m, and less than 4 below it.
///
/// With a = m / 2^l, a step takes v near 1/a to v (2 - b v), where b is a rounded up. That is never above 1/b, and
/// falls short of it by b (1/b - v)².
async fn reciprocal(cores: &Cores, modulus: &[u64], precision: usize) -> Result<Limbs, Error> {
    let top = |bits: usize| field(modulus, limbs::length(modulus) as isize - bits as isize, bits);
    let halve = |&precision: &usize| (precision > SEED_BITS).then_some(precision / 2 + 4);
    let precisions: Vec<_> = core::iter::successors(Some(precision), halve).collect();
    let seed = (1 << (64 + precisions[precisions.len() - 1])) / (u128::from(top(64)[0]) + 1);
    let mut estimate = Limbs::from(&[seed as u64][..]);
    for &[new, old] in precisions.array_windows().rev() {
        let point = new + 4 + old;
        let product = multiply(cores, &estimate, &top(new + 4), &estimate, point + 1).await?;
        let correction = complement(&product, point + 1);
        let factor = Factor::new(cores, &estimate, correction.len()).await?;
        let first = point + old - new;
        estimate = sum(cores, &factor.times(cores, &correction).await?, first..first + new + 2).await?;
    }
    Ok(estimate)
}
