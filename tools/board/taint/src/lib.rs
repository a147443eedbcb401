//! Follows secrets through the firmware's machine code, bit by bit, along the instructions that QEMU logs.
//!
//! If no branch and no address of a run depends on a secret, then every other secret gives the same run. So one run
//! stands for all secrets, where a comparison of traces stands for two. docs/formal.md has the rules and their limits.

mod access;
mod bits;
mod dispatch;
mod log;
mod program;
mod scalar;
mod shadow;
mod tracker;
mod vector;

#[cfg(test)]
mod tests;

pub use program::Program;
pub use shadow::Leak;
pub use tracker::{Report, follow};
