//! The appliance without its hardware. It schedules kernels on a [`fabric::Fabric`] and searches
//! the discrete-log table; every field operation happens on the cores.

#![no_std]

extern crate alloc;

mod accelerator;
mod boot;
mod dlog;
mod error;
pub mod http;
mod job;
mod pairing;
mod points;
mod qf;
pub mod schemes;
pub mod service;
pub mod table;
pub mod tls;

pub use accelerator::{Accelerator, Decryption, LoadedPack, Results, Sealed, TableBuild};
pub use boot::{BootError, Booted, boot};
pub use dlog::Masked;
pub use error::{Error, PointFault, PointName};
pub use qf::{FunctionKey, Projecting, Projection, Timing};
use scotopic_compute::budget;
pub use scotopic_compute::fabric;
