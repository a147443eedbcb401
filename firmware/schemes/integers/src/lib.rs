//! Long integers, and the two encryptions over the integers that rest on them. `docs/integers.md` gives the method.

#![no_std]

extern crate alloc;

pub mod encrypt;
pub mod files;
mod group;
mod long;
mod routes;

pub use group::{Group, Variant};
pub use routes::SCHEME;
