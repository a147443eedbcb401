//! Z_q\[X\]/(X^n + 1) for YASHE's two primes, on arkworks' FFT.

// The derived code asks for a feature of ark-ff in this crate.
#![allow(unexpected_cfgs)]

use ark_ff::{Fp, MontBackend, MontConfig, PrimeField};
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use num_bigint::BigUint;

// The FFT needs only that each `generator` is no square.

#[derive(MontConfig)]
#[modulus = "21267647932558653948014168890775961601"]
#[generator = "19"]
pub struct SetOneConfig;
pub type SetOne = Fp<MontBackend<SetOneConfig, 2>, 2>;

#[derive(MontConfig)]
#[modulus = "13407807929942597099574024998205846127479365820592393377723561443721764030073546976801874298166903427690031858186486050853753882811946569946433644711116801"]
#[generator = "23"]
pub struct SetTwoConfig;
pub type SetTwo = Fp<MontBackend<SetTwoConfig, 8>, 8>;

/// The roots of X^n + 1 are a coset of those of X^n - 1.
pub struct Ring<F: PrimeField>(Radix2EvaluationDomain<F>);

impl<F: PrimeField> Ring<F> {
    pub fn new(degree: usize) -> Ring<F> {
        let coset = |root| Radix2EvaluationDomain::new_coset(degree, root);
        Ring(F::get_root_of_unity(2 * degree as u64).and_then(coset).expect("q is 1 modulo 2n"))
    }

    /// The values of a polynomial at the roots.
    pub fn values(&self, coefficients: impl IntoIterator<Item = F>) -> Vec<F> {
        self.0.fft(&Vec::from_iter(coefficients))
    }

    /// The coefficients of the product of polynomials with these values.
    pub fn product(&self, a: &[F], b: &[F]) -> Vec<F> {
        self.0.ifft(&Vec::from_iter(a.iter().zip(b).map(|(&a, b)| a * b)))
    }
}

pub fn integers<F: PrimeField>(elements: impl IntoIterator<Item = F>) -> Vec<BigUint> {
    elements.into_iter().map(Into::into).collect()
}
