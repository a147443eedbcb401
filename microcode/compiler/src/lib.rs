//! Turns formulas over a prime field into microcode.
//!
//! A [`Block`] records straight-line arithmetic on [`Fp`] values. The compiler gathers products
//! into sums that are reduced once, orders them to hide the pipeline's latency, and allocates
//! their words. It then proves that the code computes what was recorded. An [`Assembler`] joins blocks into routines with calls and counted loops.
//!
//! ```
//! use scotopic_compiler::Assembler;
//! use scotopic_isa::{Operand, Width};
//!
//! let mut assembler = Assembler::new(Width::W256, 101u8.into());
//! assembler.block("norm", [2, 0, 1], |block| {
//!     let [re, im] = block.load_array(Operand::X);
//!     block.store(Operand::Z, re * re + im * im * 5);
//! });
//! // Two products, of which the second reduces, and a return.
//! assert_eq!(assembler.finish().unwrap().program.len(), 3);
//! ```
//!
//! Kernels that carry between words, or serve any modulus, name their own words. They are written
//! to a [`Listing`]. A [`Source`] is a program from assembly text.

mod allocate;
mod assembler;
mod block;
mod constants;
mod formula;
mod graph;
mod improve;
mod listing;
mod polynomial;
mod schedule;
mod source;
mod words;

pub use assembler::{Assembler, Calls, Image, Label};
pub use block::{Block, Fp};
pub use listing::{Listing, Term, sum};
pub use polynomial::{Memory, Polynomial};
pub use source::Source;
pub use words::{modulus_rows, power_of_two, word, words};
