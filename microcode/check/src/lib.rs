//! A pack is the microcode for one curve. This crate holds its format, the calling convention of
//! its kernels, and the static checks that it must pass before it runs. Other schemes' microcode comes as libraries,
//! which pass the same checks.

#![no_std]

extern crate alloc;

mod error;
mod kernel;
mod library;
mod pack;
mod validate;
mod walk;
mod widen;

pub use error::Error;
pub use kernel::{Argument, Kernel, Purpose, words};
pub use library::{Draft, Library, Microcode};
pub use pack::{Pack, Routine};
pub use validate::{CheckedPack, FIRST_ARGUMENT};
pub use walk::Fault;
