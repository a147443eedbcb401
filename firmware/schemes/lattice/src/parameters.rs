//! The rings that files may name, and their limits.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use scotopic_compute::Error;
use scotopic_ntt::Matrix;
pub use scotopic_ntt::{MAX_DEGREE, MIN_DEGREE};

use crate::natural::Natural;

/// Limbs in the largest modulus.
pub const MODULUS_LIMBS: usize = 8;
/// The most that the YASHE paper considers.
pub const MAX_YASHE_PLAINTEXT_MODULUS: u64 = 1 << 20;
/// BFV's degrees, each with the most bits of q that leave it 128 bits of security.
pub const BFV_DEGREES: [(usize, usize); 2] = [(4096, 109), (8192, 218)];
/// As in the `fhe` crate.
const MAX_FACTOR_BITS: u32 = 62;

/// A row of Table 1 in Pöppelmann, Naehrig, Putnam and Macias (CHES 2015).
#[derive(Debug, PartialEq, Eq)]
pub struct YasheSet {
    pub name: &'static str,
    pub degree: usize,
    pub modulus: [u64; MODULUS_LIMBS],
    /// A key switch cuts a coefficient into so many digits of so many bits.
    pub digits: usize,
    pub digit_bits: usize,
}

pub const YASHE_SETS: [YasheSet; 2] = [
    // 2^124 - 2^64 + 1
    YasheSet { name: "I", degree: 4096, modulus: [1, (1 << 60) - 1, 0, 0, 0, 0, 0, 0], digits: 2, digit_bits: 62 },
    // 2^512 - 2^32 + 1
    YasheSet {
        name: "II",
        degree: 16384,
        modulus: [!0 << 32 | 1, !0, !0, !0, !0, !0, !0, !0],
        digits: 8,
        digit_bits: 64,
    },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Polynomials with no scheme.
    Plain,
    Yashe(&'static YasheSet),
    Bfv,
}

/// A ring and a plaintext modulus that are within the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameters {
    family: Family,
    pub(crate) matrix: Matrix,
    plaintext_modulus: u64,
    /// The limbs of q; for BFV, its factors.
    pub(crate) stated: [u64; MODULUS_LIMBS],
}

fn unsupported(message: String) -> Error {
    Error::unprocessable("bad_parameters", message)
}

impl Parameters {
    /// `modulus` is the limbs of q.
    pub fn plain(degree: usize, modulus: &[u64]) -> Result<Parameters, Error> {
        let matrix = Matrix::new(degree).map_err(|error| unsupported(error.message))?;
        let length = modulus.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1);
        if length > MODULUS_LIMBS || Natural::from_limbs(modulus).bits() < 2 {
            return Err(unsupported(format!("the modulus must be at least 2, and below 2^{}", 64 * MODULUS_LIMBS)));
        }
        Ok(Parameters { family: Family::Plain, matrix, plaintext_modulus: 0, stated: padded(modulus) })
    }

    pub fn yashe(set: &'static YasheSet, plaintext_modulus: u64) -> Result<Parameters, Error> {
        if !(2..=MAX_YASHE_PLAINTEXT_MODULUS).contains(&plaintext_modulus) {
            let most = MAX_YASHE_PLAINTEXT_MODULUS;
            return Err(unsupported(format!("the plaintext modulus is {plaintext_modulus}, not from 2 to {most}")));
        }
        Ok(Parameters { family: Family::Yashe(set), plaintext_modulus, ..Parameters::plain(set.degree, &set.modulus)? })
    }

    pub fn bfv(degree: usize, factors: &[u64], plaintext_modulus: u64) -> Result<Parameters, Error> {
        let Some(&(_, most)) = BFV_DEGREES.iter().find(|(known, _)| *known == degree) else {
            return Err(unsupported(format!("BFV's degree is {degree}, not 4096 or 8192")));
        };
        let sound = |&factor: &u64| factor % 2 == 1 && factor >> MAX_FACTOR_BITS == 0;
        if !(2..=MODULUS_LIMBS).contains(&factors.len()) || !factors.iter().all(sound) {
            return Err(unsupported(format!("BFV takes 2 to {MODULUS_LIMBS} odd moduli below 2^{MAX_FACTOR_BITS}")));
        } else if plaintext_modulus < 2 || factors.iter().any(|&factor| factor <= plaintext_modulus) {
            let message =
                format!("the plaintext modulus is {plaintext_modulus}; it must be at least 2, and below each modulus");
            return Err(unsupported(message));
        }
        let parameters = Parameters {
            family: Family::Bfv,
            matrix: Matrix::new(degree)?,
            plaintext_modulus,
            stated: padded(factors),
        };
        match parameters.modulus_bits() {
            bits if bits <= most => Ok(parameters),
            bits => Err(unsupported(format!("q has {bits} bits; at degree {degree}, 128-bit security allows {most}"))),
        }
    }

    pub fn family(&self) -> Family {
        self.family
    }

    pub fn degree(&self) -> usize {
        self.matrix.degree()
    }

    /// Zero where there is no scheme.
    pub fn plaintext_modulus(&self) -> u64 {
        self.plaintext_modulus
    }

    /// The largest magnitude up to which the integers of both signs differ modulo t.
    pub fn largest_magnitude(&self) -> u64 {
        self.plaintext_modulus.saturating_sub(1) / 2
    }

    /// BFV's moduli, and otherwise none.
    pub fn factors(&self) -> &[u64] {
        let count = self.stated.iter().take_while(|&&factor| factor != 0 && self.family == Family::Bfv).count();
        &self.stated[..count]
    }

    /// The limbs of q.
    pub fn modulus(&self) -> [u64; MODULUS_LIMBS] {
        padded(&self.q().0)
    }

    pub fn modulus_bits(&self) -> usize {
        self.q().bits()
    }

    /// In a file.
    pub fn coefficient_bytes(&self) -> usize {
        self.modulus_bits().div_ceil(128) * 16
    }

    /// How many digits a key switch cuts a coefficient into.
    pub fn digits(&self) -> usize {
        match self.family {
            Family::Yashe(set) => set.digits,
            Family::Plain | Family::Bfv => self.factors().len(),
        }
    }

    /// What a listing shows of them.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let sizes = [("degree", self.degree() as u64), ("modulus_bits", self.modulus_bits() as u64)];
        let plaintext = (self.family != Family::Plain).then_some(("plaintext_modulus", self.plaintext_modulus));
        sizes.into_iter().chain(plaintext).map(|(name, value)| (name, format!("{value}"))).collect()
    }

    /// Of a coefficient of a sum of two products, beside its sign.
    pub(crate) fn product_bits(&self) -> usize {
        2 * (self.modulus_bits() - 1) + self.degree().ilog2() as usize + 1
    }

    pub(crate) fn q(&self) -> Natural {
        match self.family {
            Family::Bfv => self.factors().iter().copied().fold(1.into(), Natural::times),
            Family::Plain | Family::Yashe(_) => Natural::from_limbs(&self.stated),
        }
    }
}

fn padded(limbs: &[u64]) -> [u64; MODULUS_LIMBS] {
    core::array::from_fn(|i| limbs.get(i).copied().unwrap_or(0))
}

impl fmt::Display for Parameters {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (degree, t) = (self.degree(), self.plaintext_modulus);
        match self.family {
            Family::Yashe(set) => write!(f, "Set {} with t = {t}", set.name),
            Family::Bfv => write!(f, "n = {degree}, t = {t} and the moduli {:?}", self.factors()),
            Family::Plain => {
                let mut limbs = self.stated.iter().rev().skip_while(|&&limb| limb == 0);
                write!(f, "n = {degree} and q = {:#x}", limbs.next().unwrap_or(&0))?;
                limbs.try_for_each(|limb| write!(f, "{limb:016x}"))
            }
        }
    }
}
