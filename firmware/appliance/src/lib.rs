//! The appliance without its hardware. It schedules kernels on a [`fabric::Fabric`] and searches
//! the discrete-log table; every field operation happens on the cores.

#![no_std]

extern crate alloc;

mod accelerator;
mod boot;
pub mod computation;
mod curve;
mod decryption;
mod dlog;
mod error;
pub mod http;
mod job;
mod loaded;
mod pairings;
mod points;
mod product;
mod qf;
mod self_test;
pub mod service;
pub mod table;
mod tables;
pub mod tls;

pub use accelerator::Accelerator;
pub use boot::{BootError, Booted, boot};
pub use decryption::{Decryption, Results, Sealed};
pub use dlog::Masked;
pub use error::{Error, PointFault, PointName};
pub use loaded::LoadedPack;
pub use qf::{FunctionKey, Projecting, Projection, Timing};
use scotopic_compute::budget;
pub use scotopic_compute::fabric;
pub use tables::TableBuild;
