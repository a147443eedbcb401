//! Products of polynomials modulo X^n + 1, and the homomorphic operations of YASHE and BFV. `docs/lattice.md` is the
//! manual.

#![no_std]

extern crate alloc;

mod bfv;
pub mod circuit;
pub mod contents;
mod digits;
mod evaluation;
pub mod files;
mod limbs;
mod multiplier;
mod natural;
mod operands;
pub mod parameters;
mod polynomials;
mod prepared;
mod ring;
pub mod routes;
mod sums;
mod switcher;
mod words;
mod yashe;

pub use routes::SCHEME;
