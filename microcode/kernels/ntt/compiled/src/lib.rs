//! The constants that the build script computed. Words are their limbs.

#![no_std]

use scotopic_check::Library;
use scotopic_isa::Width;
use scotopic_ntt_kernels::{DEGREES, MIN_DEGREE};

static COMPILED: [(Library, Tables); Width::ALL.len()] = include!(concat!(env!("OUT_DIR"), "/compiled.rs"));

pub fn compiled(width: Width) -> &'static (Library, Tables) {
    COMPILED.iter().find(|(library, _)| library.width == width).unwrap_or(&COMPILED[0])
}

pub struct Tables {
    /// Each lies within 2^32 of 2^W.
    pub primes: &'static [Prime],
    /// Of the first prime, of the first two, and so on.
    pub bases: &'static [Basis],
}

/// All but the modulus is in Montgomery form.
pub struct Prime {
    /// The rows of the modulus memory, of which the first is p.
    pub modulus: &'static [u64],
    /// 1 and 2^W.
    pub radices: &'static [u64],
    /// 2^(W-2), which makes a small signed residue a positive integer.
    pub bias: &'static [u64],
    /// The first twiddles, and their inverses.
    pub powers: [&'static [u64]; 2],
    /// The seeds of each member of a team, and of the row at each node.
    pub members: &'static [u64],
    pub rows: &'static [u64],
    /// 1/n for each degree.
    pub point_scales: &'static [u64],
}

/// Primes whose product is P.
pub struct Basis {
    /// Each P/p, in one word fewer than there are primes, and at least one.
    pub cofactors: &'static [u64],
    /// A word for each prime.
    pub product: &'static [u64],
    scales: &'static [&'static [u64]],
}

impl Tables {
    pub fn of(width: Width) -> &'static Tables {
        &compiled(width).1
    }
}

impl Basis {
    /// The scale at which a transform gives a product's coefficient, divided by the prime's cofactor.
    pub fn scale(&self, prime: usize, degree: usize) -> &'static [u64] {
        for_degree(self.scales[prime], degree)
    }
}

pub fn for_degree(table: &[u64], degree: usize) -> &[u64] {
    let limbs = table.len() / DEGREES;
    &table[(degree / MIN_DEGREE).ilog2() as usize * limbs..][..limbs]
}
