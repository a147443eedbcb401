//! Generates the kernels, in a build script.

mod block;
mod primes;
mod program;
mod transform;

pub use block::{Block, product, run};
pub use primes::{ORDER_BITS, primes};
pub use program::Program;
pub use scotopic_compiler::Term;
