//! Kernels for coefficients modulo any q of one or two words. They follow the transform's in each library.
//!
//! Every division is a product by a reciprocal that is rounded up, and long enough for the quotient to need no
//! correction.

#![no_std]

mod layout;

pub use layout::*;
use scotopic_check::Library;

/// For each domain, width and shape.
pub static LIBRARIES: &[(Domain, Shape, Library)] = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));
