//! Generates the kernels and their tables, in a build script.

mod block;
mod primes;
mod program;
mod tables;
mod transform;

pub use block::{Block, product, run};
pub use primes::primes;
pub use program::Program;
pub use scotopic_compiler::Term;
pub use tables::tables;
pub use transform::add_leaves;
