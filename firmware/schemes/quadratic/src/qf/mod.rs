//! Decryption for quadratic functions.
//!
//! A result is the logarithm of e(g1_gamma, key) times the product of
//! (e(a\[i\]\[0\], b\[j\]\[0\]) e(a\[i\]\[1\], b\[j\]\[1\]))^F\[i\]\[j\]. Each column j takes one two-term Miller
//! loop, and each key one final exponentiation. Diagonal keys share their loops and apply their
//! weights in Fp12; other keys apply them in G1, before loops of their own.

mod buckets;
mod chain;
mod columns;
mod combination;
pub mod constant;
mod element;
mod group;
mod input;
mod key;
mod project;
mod projection;
pub mod variable;

pub use element::BATCH_LOOPS;
pub use input::Input;
pub use key::FunctionKey;
pub use project::project;
pub use projection::Projection;
use scotopic_check::{FIRST_ARGUMENT, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Variable,
    Constant,
}

/// A core's data memory during a decryption.
mod layout {
    use super::*;

    /// The element or the two points that a combination adds to.
    pub const TOTAL: usize = FIRST_ARGUMENT;
    /// Everything else: a combination's terms, or another kernel's arguments.
    pub const REST: usize = TOTAL + words::FP12;
}
