//! Arithmetic modulo n or n^2, for an odd n of many words. `docs/wide-arithmetic.md` gives the method.
//!
//! The kernels are unrolled, so each [`Shape`] has a library of its own. The modulus is data.

#![no_std]

mod shape;

use scotopic_check::Library;
use scotopic_isa::Width;
pub use shape::{Kernel, MAX_BITS, Shape, TABLE};

pub static LIBRARIES: &[(Shape, Library)] = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));

pub fn library(width: Width, shape: Shape) -> Option<&'static Library> {
    LIBRARIES.iter().find(|(its, library)| *its == shape && library.width == width).map(|(_, library)| library)
}
