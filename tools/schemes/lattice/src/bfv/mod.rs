//! BFV's keys, encryption and decryption are the `fhe` crate's, and so are their files. The appliance takes the same
//! polynomials with whole coefficients, so ciphertexts and relinearisation keys are converted.

mod circuits;
mod convert;
mod encryption;
pub(crate) mod stamp;

use std::sync::Arc;

use fhe::bfv::{BfvParameters, BfvParametersBuilder};
use fhe::proto::bfv as proto;
use fhe_traits::Serialize;

pub use self::circuits::Evaluator;
use self::convert::decode;
pub use self::encryption::{Ciphertext, Keys, PublicKey, SecretKey};
pub use crate::Packing;
use crate::{Error, Parameters};

/// Room for the sum of eight products of 16-bit integers, or for a product of four of 8 bits.
pub const DEFAULT_RESULT_BOUND: u64 = 1 << 33;
/// The library's default, and the most that it samples.
const VARIANCE: u32 = 10;
const MAX_VARIANCE: u32 = 16;

/// Parameters that both the library and the appliance take.
#[derive(Clone)]
pub struct Context {
    pub parameters: Parameters,
    pub library: Arc<BfvParameters>,
}

impl Context {
    /// With the moduli of the library's own 128-bit parameters.
    pub fn standard(degree: usize, plaintext_modulus: u64) -> Result<Context, Error> {
        Context::new(Parameters::bfv(degree, standard_moduli(degree), plaintext_modulus)?)
    }

    /// As [`Self::standard`], with the least t that gives slots and holds every integer up to this magnitude.
    pub fn for_results(degree: usize, bound: u64) -> Result<Context, Error> {
        let moduli = Parameters::bfv(degree, standard_moduli(degree), 2)?;
        let bits = (largest_plaintext_modulus(&moduli) / 2).ilog2();
        if !(1..=1 << bits).contains(&bound) {
            return Err(Error::Values(format!("at degree {degree}, the bound on results must be from 1 to 2^{bits}")));
        }
        let step = 2 * degree as u64;
        let mut t = (2 * bound).next_multiple_of(step) + 1;
        while !has_slots(t, degree) {
            t += step;
        }
        Context::standard(degree, t)
    }

    pub fn new(parameters: Parameters) -> Result<Context, Error> {
        Context::with_variance(parameters, VARIANCE)
    }

    /// From the library's file of parameters.
    pub fn from_bytes(bytes: &[u8]) -> Result<Context, Error> {
        const WHAT: &str = "parameters";
        let proto::Parameters { degree, moduli, plaintext, variance } = decode(WHAT, bytes)?;
        let parameters = Parameters::bfv(degree as usize, &moduli, plaintext)?;
        if !(1..=MAX_VARIANCE).contains(&variance) {
            return Err(Error::Values(format!("the variance is {variance}, not from 1 to {MAX_VARIANCE}")));
        }
        Context::with_variance(parameters, variance)
    }

    fn with_variance(parameters: Parameters, variance: u32) -> Result<Context, Error> {
        let mut builder = BfvParametersBuilder::new();
        builder.set_degree(parameters.degree()).set_plaintext_modulus(parameters.plaintext_modulus());
        // This comes first, since the builder can panic on a modulus that is no prime.
        fhe_math::rq::Context::new(parameters.factors(), parameters.degree())?;
        Ok(Context {
            parameters,
            library: builder.set_moduli(parameters.factors()).set_variance(variance as usize).build_arc()?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.library.to_bytes()
    }
}

fn standard_moduli(degree: usize) -> &'static [u64] {
    match degree {
        4096 => &[0xffffee001, 0xffffc4001, 0x1ffffe0001],
        _ => &[0x7fffffd8001, 0x7fffffc8001, 0xfffffffc001, 0xffffff6c001, 0xfffffebc001],
    }
}

/// Whether t is a prime that is 1 modulo 2n.
fn has_slots(t: u64, degree: usize) -> bool {
    fhe_math::rq::Context::new(&[t], degree).is_ok()
}

/// The library's decryption adds t to a value of up to t / 2 modulo the first modulus, so it is wrong beyond this.
fn largest_plaintext_modulus(parameters: &Parameters) -> u64 {
    (parameters.factors()[0] - 1) / 3 * 2
}
