//! Random primes and safe primes.

use std::num::NonZero;

pub(crate) use crypto_primes::Flavor;
use crypto_primes::hazmat::SmallFactorsSieve;
use num_bigint::BigUint;
use rand::SeedableRng;
use rand::rngs::StdRng;
use scotopic_paillier::limits::{MAX_N_BITS, MIN_N_BITS};
use scotopic_protocol::within;

use crate::Error;
use crate::random::Random;
use crate::secret::{fixed, plain};

/// Two primes whose product has `bits` bits.
pub(crate) fn pair(bits: usize, flavor: Flavor, random: &mut impl Random) -> Result<[BigUint; 2], Error> {
    let bits = within("the length of N in bits", bits, MIN_N_BITS, MAX_N_BITS)? as u32;
    let [first, second] = [(); 2].map(|()| StdRng::from_seed(random.r#gen()));
    Ok(rayon::join(|| search(bits / 2, flavor, first), || search(bits - bits / 2, flavor, second)).into())
}

/// With its top two bits set, a product of two has all its bits.
fn search(bits: u32, flavor: Flavor, mut random: StdRng) -> BigUint {
    loop {
        let start = fixed(&(random.bits(bits.into()) | BigUint::from(3u8) << (bits - 2)), 0);
        let sieve = NonZero::new(bits)
            .and_then(|bits| SmallFactorsSieve::new((*start).clone(), bits, flavor == Flavor::Safe).ok());
        let mut candidates = sieve.expect("the start has that many bits");
        if let Some(prime) = candidates.find(|candidate| crypto_primes::is_prime(flavor, candidate)) {
            return plain(&prime);
        }
    }
}

pub(crate) fn is_prime(n: &BigUint) -> bool {
    crypto_primes::is_prime(Flavor::Any, &*fixed(n, 0))
}

#[cfg(test)]
mod tests {
    use num_traits::One;

    use super::*;

    #[test]
    fn only_primes_pass() {
        for n in 5..5000u32 {
            assert_eq!(is_prime(&n.into()), (2..n).all(|divisor| n % divisor != 0), "{n}");
        }
    }

    #[test]
    fn a_pair_has_its_size_and_kind() {
        for (bits, kind) in [(1025, Flavor::Any), (1024, Flavor::Safe)] {
            let [p, q] = pair(bits, kind, &mut StdRng::seed_from_u64(1)).unwrap();
            let is_prime = |n: &BigUint| BigUint::from(3u8).modpow(&(n - 1u8), n).is_one();
            assert!((&p * &q).bits() == bits as u64 && p != q && is_prime(&p) && is_prime(&q));
            assert_eq!(is_prime(&(p >> 1)) && is_prime(&(q >> 1)), kind == Flavor::Safe);
        }
    }
}
