//! The microcode for long integers, compiled and checked by the build script. Each module names one library's
//! kernels, and the addresses at which they expect their arguments.

#![no_std]

mod layout;
pub mod rows;
pub mod sums;

pub use layout::*;
use scotopic_check::Library;
use scotopic_isa::Width;

struct Libraries {
    sums: Library,
    spectra: [Library; PRIMES],
    rows: Library,
}

static LIBRARIES: [Libraries; Width::ALL.len()] = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));

fn of(width: Width) -> &'static Libraries {
    &LIBRARIES[Width::ALL.iter().take_while(|&&other| other != width).count()]
}

/// The kernels of [`sums`].
pub fn sums_library(width: Width) -> &'static Library {
    &of(width).sums
}

/// The kernels of [`spectra`], modulo one of the [`PRIMES`].
pub fn spectra_library(width: Width, prime: usize) -> &'static Library {
    &of(width).spectra[prime]
}

/// The kernels of [`rows`].
pub fn rows_library(width: Width) -> &'static Library {
    &of(width).rows
}

/// Every library, at every width.
pub fn libraries() -> impl Iterator<Item = &'static Library> {
    LIBRARIES.iter().flat_map(|set| [&set.sums, &set.rows].into_iter().chain(&set.spectra))
}
