//! Random primes and safe primes.

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};
use rand::SeedableRng;
use rand::rngs::StdRng;
use scotopic_paillier::limits::{MAX_N_BITS, MIN_N_BITS};
use scotopic_protocol::limits::within;

use crate::Error;
use crate::random::Random;

/// Each passes a composite with probability at most 1/4, and a random one of 512 bits with far less.
const ROUNDS: usize = 16;
/// Candidates that are sieved together.
const SPAN: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Any,
    /// (p - 1) / 2 is prime too.
    Safe,
}

/// Two primes whose product has `bits` bits.
pub(crate) fn pair(bits: usize, kind: Kind, random: &mut impl Random) -> Result<[BigUint; 2], Error> {
    let bits = within("the length of N in bits", bits, MIN_N_BITS, MAX_N_BITS)? as u64;
    let small = odd_primes_below(if kind == Kind::Safe { 1 << 22 } else { 1 << 14 });
    let [mut first, mut second] = [(); 2].map(|()| StdRng::from_seed(random.r#gen()));
    let (p, q) = rayon::join(
        || search(bits / 2, kind, &small, &mut first),
        || search(bits - bits / 2, kind, &small, &mut second),
    );
    Ok([p, q])
}

fn odd_primes_below(limit: usize) -> Vec<usize> {
    let mut is_composite = vec![false; limit];
    let is_prime = |&odd: &usize| {
        if !is_composite[odd] {
            (odd * odd..limit).step_by(2 * odd).for_each(|multiple| is_composite[multiple] = true);
        }
        !is_composite[odd]
    };
    (3..limit).step_by(2).filter(is_prime).collect()
}

/// Tries start, start + 4 and so on. With its top two bits set, a product of two has all its bits.
fn search(bits: u64, kind: Kind, small: &[usize], random: &mut StdRng) -> BigUint {
    loop {
        let start = random.bits(bits) | BigUint::from(3u8) << (bits - 2) | BigUint::from(3u8);
        let mut is_struck = vec![false; SPAN];
        for &prime in small {
            let (residue, half) = ((&start % prime).to_usize().unwrap_or_default(), prime.div_ceil(2));
            let quarter = half * half % prime;
            // If p is 1 modulo this prime, it divides (p - 1) / 2.
            for bad in 0..=usize::from(kind == Kind::Safe) {
                let first = (prime + bad - residue) * quarter % prime;
                is_struck.iter_mut().skip(first).step_by(prime).for_each(|is_struck| *is_struck = true);
            }
        }
        let mut candidates = (0..SPAN).filter(|&step| !is_struck[step]).map(|step| &start + 4 * step);
        let found = candidates.find(|p| {
            let numbers = if kind == Kind::Safe { vec![p.clone(), p >> 1] } else { vec![p.clone()] };
            p.bits() == bits
                && numbers.iter().all(seems_prime)
                && numbers.iter().all(|n| (0..ROUNDS).all(|_| passes(n, &(random.below(&(n - 3u8)) + 2u8))))
        });
        if let Some(prime) = found {
            return prime;
        }
    }
}

/// One round, for an odd number above three. It catches damage, not a forgery.
pub(crate) fn seems_prime(n: &BigUint) -> bool {
    passes(n, &2u8.into())
}

/// Miller and Rabin's test.
fn passes(n: &BigUint, base: &BigUint) -> bool {
    let minus_one = n - 1u8;
    let twos = minus_one.trailing_zeros().unwrap_or(0);
    let first = base.modpow(&(&minus_one >> twos), n);
    first.is_one()
        || std::iter::successors(Some(first), |x| Some(x * x % n)).take(twos as usize).any(|x| x == minus_one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_round_passes_the_primes_and_the_known_pseudoprimes() {
        let primes = odd_primes_below(5000);
        let differs = |n: &usize| seems_prime(&BigUint::from(*n)) != primes.contains(n);
        assert_eq!(Vec::from_iter((5..5000).step_by(2).filter(differs)), [2047, 3277, 4033, 4681]);
    }

    #[test]
    fn a_pair_has_its_size_and_kind() {
        for (bits, kind) in [(1025, Kind::Any), (1024, Kind::Safe)] {
            let [p, q] = pair(bits, kind, &mut StdRng::seed_from_u64(1)).unwrap();
            let is_prime = |n: &BigUint| BigUint::from(3u8).modpow(&(n - 1u8), n).is_one();
            assert!((&p * &q).bits() == bits as u64 && p != q && is_prime(&p) && is_prime(&q));
            assert_eq!(is_prime(&(p >> 1)) && is_prime(&(q >> 1)), kind == Kind::Safe);
        }
    }
}
