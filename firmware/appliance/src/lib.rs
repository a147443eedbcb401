//! The appliance without its hardware. It schedules kernels on a [`fabric::Fabric`] and searches
//! the discrete-log table; every field operation happens on the cores.

#![no_std]

extern crate alloc;

mod accelerator;
mod dlog;
mod error;
pub mod fabric;
pub mod http;
mod job;
mod pairings;
mod points;
mod qf;
pub mod service;
pub mod table;

pub use accelerator::{Accelerator, Sealed};
pub use dlog::Masked;
pub use error::{Error, PointFault, PointName};
pub use qf::FunctionKey;
