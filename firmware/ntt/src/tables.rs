//! The constants that the build script computed. Words are their limbs.

use scotopic_check::Library;
use scotopic_isa::Width;
use scotopic_ntt_kernels::DEGREES;

use crate::Matrix;

static COMPILED: [(Library, Tables); Width::ALL.len()] = include!(concat!(env!("OUT_DIR"), "/compiled.rs"));

pub(crate) fn compiled(width: Width) -> &'static (Library, Tables) {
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
    pub(crate) powers: [&'static [u64]; 2],
    /// The seeds of each member of a team, and of the row at each node.
    pub(crate) members: &'static [u64],
    pub(crate) rows: &'static [u64],
    /// 1/n for each degree.
    pub(crate) point_scales: &'static [u64],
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
    /// The scale at which [`gather`](crate::Transform::gather) gives a product's coefficient, divided by the
    /// prime's cofactor.
    pub fn scale(&self, prime: usize, matrix: Matrix) -> &'static [u64] {
        for_degree(self.scales[prime], matrix)
    }
}

pub(crate) fn for_degree(table: &[u64], matrix: Matrix) -> &[u64] {
    let limbs = table.len() / DEGREES;
    &table[(matrix.degree() / crate::MIN_DEGREE).ilog2() as usize * limbs..][..limbs]
}
