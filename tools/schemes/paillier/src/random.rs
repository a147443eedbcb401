//! Uniform and Gaussian integers.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive};
use rand::{CryptoRng, Rng};

/// A Gaussian is cut off at 2^4 standard deviations, beyond which lies less than 2^-180 of it.
pub(crate) const TAIL_BITS: u64 = 4;

pub trait Random: Rng + CryptoRng + Sized {
    /// Below 2^`bits`.
    fn bits(&mut self, bits: u64) -> BigUint {
        let mut words = vec![0u32; bits.div_ceil(32) as usize];
        self.fill(&mut words[..]);
        BigUint::new(words) >> (bits.next_multiple_of(32) - bits)
    }

    /// As good as uniform: 128 bits more are reduced.
    fn below(&mut self, limit: &BigUint) -> BigUint {
        self.bits(limit.bits() + 128) % limit
    }

    /// From the discrete Gaussian with standard deviation 2^`sigma_bits`, by rejection in integers alone.
    fn gaussian(&mut self, sigma_bits: u64) -> BigInt {
        let (reach, point) = (sigma_bits + TAIL_BITS, 2 * sigma_bits + 1);
        let one = BigUint::one() << point;
        loop {
            let x = BigInt::from(self.bits(reach + 1)) - (BigInt::one() << reach);
            // It is kept with probability exp(-x^2 / 2 sigma^2), taken as whole units and a fraction.
            let square = x.magnitude() * x.magnitude();
            let whole = (&square >> point).to_u32().unwrap_or(u32::MAX);
            let fraction = square - (BigUint::from(whole) << point);
            if x.bits() <= reach && (0..whole).all(|_| decays(self, &one, point)) && decays(self, &fraction, point) {
                return x;
            }
        }
    }
}

impl<R: Rng + CryptoRng> Random for R {}

/// True with probability exp(-y), for y = `numerator` / 2^`point` of at most one. Trial k succeeds with
/// probability y / k, so the chance that the first failure is an odd one sums the series of exp(-y).
fn decays(random: &mut impl Random, numerator: &BigUint, point: u64) -> bool {
    (1u32..).find(|&k| random.gen_range(0..k) != 0 || random.bits(point) >= *numerator).is_some_and(|k| k % 2 == 1)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    #[test]
    fn a_gaussian_has_the_moments_of_one_at_any_width() {
        let mut random = StdRng::seed_from_u64(1);
        for sigma_bits in [3, 200] {
            let draw = |_| random.gaussian(sigma_bits).to_f64().unwrap() / (sigma_bits as f64).exp2();
            let samples: Vec<_> = (0..20_000).map(draw).collect();
            for (power, expected, error) in [(1, 0.0, 0.03), (2, 1.0, 0.04), (4, 3.0, 0.3)] {
                let moment = samples.iter().map(|x| x.powi(power)).sum::<f64>() / samples.len() as f64;
                assert!((moment - expected).abs() < error, "moment {power} is {moment}");
            }
        }
    }
}
