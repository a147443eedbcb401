//! Arithmetic on integers of millions of bits. An integer is its limbs, and is not negative.
//!
//! The firmware only moves bits: the cores do every addition and multiplication. The work depends on lengths alone,
//! and on a modulus's length in bits.

mod barrett;
pub mod bits;
mod combinations;
mod product;
mod spectrum;
mod sum;

pub use barrett::Modulus;
pub use combinations::combinations;
pub use product::{Factor, multiply, sum_of_products};
pub use spectrum::{Residues, Shape};
pub use sum::{CHUNK_LIMBS, Term, sum};
