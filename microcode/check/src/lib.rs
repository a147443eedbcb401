//! A pack is the microcode for one curve. This crate holds its format, the calling convention of
//! its kernels, and the static checks that it must pass before it runs.

#![no_std]

extern crate alloc;

mod kernel;
mod pack;
mod validate;

pub use kernel::{Argument, Kernel, Purpose, words};
pub use pack::{Pack, Routine};
pub use validate::{CheckedPack, Error, FIRST_ARGUMENT, Fault};
