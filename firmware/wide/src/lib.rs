//! Arrays modulo n or n^2, for an odd n of many words. `docs/wide-arithmetic.md` gives the method.
//!
//! A [`Ring`] spreads each operation over the cores, in jobs of about a slice. Unless its description says
//! otherwise, an operation's time, addresses and branches depend on sizes alone.

#![no_std]

extern crate alloc;

mod array;
mod convert;
mod divsteps;
pub mod integer;
mod inverse;
mod matrix;
mod power;
mod product;
mod ring;
mod weighted;
mod work;

pub use array::Array;
pub use matrix::Matrix;
pub use power::Exponents;
pub use ring::Ring;
pub use scotopic_ring_kernels::MAX_BITS;
pub use weighted::Weights;
pub use work::Work;
