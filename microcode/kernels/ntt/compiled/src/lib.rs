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
    /// Those times R, which give residues in Montgomery form.
    pub raised_radices: &'static [u64],
    /// 2^(W-2), which makes a small signed residue a positive integer.
    pub bias: &'static [u64],
    /// The first twiddles, and their inverses.
    pub powers: [&'static [u64]; 2],
    /// The seeds of each member of a team, and of the row at each node.
    pub members: &'static [u64],
    pub rows: &'static [u64],
    point_scales: &'static [u64],
}

/// Primes whose product is P.
pub struct Basis {
    /// Each P/p, in one word fewer than there are primes, and at least one.
    pub cofactors: &'static [u64],
    /// A word for each prime.
    pub product: &'static [u64],
    scales: [&'static [&'static [u64]]; 3],
}

/// What an inverse transform starts from. A product has a factor of 1/R.
#[derive(Clone, Copy)]
pub enum Form {
    ProductOfBlocks,
    ProductOfPoints,
    Points,
}

impl Tables {
    pub fn of(width: Width) -> &'static Tables {
        &compiled(width).1
    }
}

impl Basis {
    /// The scale at which an inverse transform gives a coefficient, divided by the prime's cofactor.
    pub fn scale(&self, form: Form, prime: usize, degree: usize) -> &'static [u64] {
        for_degree(self.scales[form as usize][prime], degree)
    }
}

impl Prime {
    /// 1/n.
    pub fn point_scale(&self, degree: usize) -> &'static [u64] {
        for_degree(self.point_scales, degree)
    }
}

fn for_degree(table: &[u64], degree: usize) -> &[u64] {
    let limbs = table.len() / DEGREES;
    &table[(degree / MIN_DEGREE).ilog2() as usize * limbs..][..limbs]
}
