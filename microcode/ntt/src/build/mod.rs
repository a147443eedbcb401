//! Generates the kernels and their tables, in a build script.

mod block;
mod primes;
mod program;
mod tables;
mod transform;

pub use block::{Block, Term, product, run};
pub use primes::primes;
pub use program::Program;
pub use tables::tables;
pub use transform::add_leaves;
