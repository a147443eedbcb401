//! Turns formulas over a prime field into microcode.
//!
//! A [`Block`] records straight-line arithmetic on [`Fp`] values. The compiler gathers products
//! into sums that are reduced once, orders them to hide the pipeline's latency, and allocates
//! their words. An [`Assembler`] joins blocks into routines with calls and counted loops.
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

mod allocate;
mod assembler;
mod block;
mod constants;
mod graph;
mod improve;
mod schedule;

pub use assembler::{Assembler, Calls, Image, Label};
pub use block::{Block, Fp};
pub use constants::word;
