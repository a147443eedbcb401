//! The definitions, on integers. Products are the `fhe` crate's, modulo enough of its primes to be exact.

use fhe_math::rq::traits::TryConvertFrom;
use fhe_math::rq::{Context, Poly, Representation};
use fhe_math::zq::primes::generate_prime;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

pub type Polynomial = Vec<BigInt>;

/// In (-q/2, q/2].
pub fn centred(coefficients: &[BigUint], q: &BigUint) -> Polynomial {
    let (half, q) = (q / 2u8, BigInt::from(q.clone()));
    coefficients.iter().map(|c| if *c > half { BigInt::from(c.clone()) - &q } else { c.clone().into() }).collect()
}

pub fn reduced(polynomial: &[BigInt], q: &BigUint) -> Vec<BigUint> {
    let q = BigInt::from(q.clone());
    polynomial.iter().map(|c| c.mod_floor(&q).into_parts().1).collect()
}

pub fn sum(a: &[BigUint], b: &[BigUint], q: &BigUint) -> Vec<BigUint> {
    a.iter().zip(b).map(|(a, b)| (a + b) % q).collect()
}

/// The sum of each pair's product, over the integers and modulo X^n + 1.
pub fn products(pairs: &[(&Polynomial, &Polynomial)]) -> Polynomial {
    let (degree, bits) = (pairs[0].0.len(), |factor: &Polynomial| factor.iter().map(BigInt::bits).max().unwrap());
    let bits = pairs.iter().map(|(a, b)| bits(a) + bits(b)).max().unwrap() + 20;
    let primes = std::iter::successors(Some(1 << 62), |&above| generate_prime(62, 2 * degree as u64, above));
    let context = Context::new_arc(&Vec::from_iter(primes.skip(1).take(bits.div_ceil(61) as usize)), degree).unwrap();
    let transform = |factor: &Polynomial| {
        let residues = reduced(factor, context.modulus());
        let mut factor = Poly::try_convert_from(&residues[..], &context, true, Representation::PowerBasis).unwrap();
        factor.change_representation(Representation::Ntt);
        factor
    };
    let mut sum = pairs.iter().map(|(a, b)| &transform(a) * &transform(b)).reduce(|sum, next| &sum + &next).unwrap();
    sum.change_representation(Representation::PowerBasis);
    centred(&Vec::<BigUint>::from(&sum), context.modulus())
}

/// The integers nearest to t / q times each coefficient, modulo q.
pub fn rounded(polynomial: &[BigInt], t: u64, q: &BigUint) -> Vec<BigUint> {
    let signed = BigInt::from(q.clone());
    reduced(&Vec::from_iter(polynomial.iter().map(|c| (c * t * 2u8 + &signed).div_floor(&(&signed * 2u8)))), q)
}

/// The sum of each digit times its polynomial of the key, modulo q.
pub fn switched(digits: &[Polynomial], key: &[Vec<BigUint>], q: &BigUint) -> Vec<BigUint> {
    let key = Vec::from_iter(key.iter().map(|polynomial| centred(polynomial, q)));
    reduced(&products(&Vec::from_iter(digits.iter().zip(&key))), q)
}
