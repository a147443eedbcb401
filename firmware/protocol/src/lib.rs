//! What travels between a client and the appliance: binary files, JSON replies and limits.
//!
//! A view is a file whose structure has been checked. Its points have not: they are handed out as
//! raw bytes, and whoever computes with them checks them. `docs/formats.md` gives the layouts.
//!
//! A field element is little-endian and not in Montgomery form. A G1 point is x, y; a G2 point is
//! x.re, x.im, y.re, y.im; infinity is all zeros. An element of GT is the Fp2 coefficients of
//! w^0 to w^5, each re then im. Every file's length, and the offset of every point in it, is a
//! multiple of 16, so files that follow each other in an aligned buffer stay aligned.

#![no_std]
#![deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used)]

extern crate alloc;

#[macro_use]
mod names;

pub mod admin;
pub mod api;
mod ciphertext;
mod error;
pub mod file;
mod function;
pub mod identity;
mod key;
mod kind;
pub mod limits;
pub mod named;
mod pairs;
mod projection;
pub mod remote;
mod stats;

pub use ciphertext::{CiphertextView, Coordinate};
pub use error::{Error, within};
pub use file::{Header, Kind, SetupId};
pub use function::{Entry, Function, Weights};
pub use key::{KeyView, Policy};
pub use pairs::{Pair, PairsView};
pub use projection::{ProjectionView, Shape};
pub use scotopic_isa::boards::{Chip, DEFAULT_CHIP};
pub use stats::{Counts, Engine, Stats};
