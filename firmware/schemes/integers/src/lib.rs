//! Long integers, and the two encryptions over the integers that rest on them. `docs/integers.md` gives the method.

#![no_std]

extern crate alloc;

mod arithmetic;
pub mod encrypt;
pub mod files;
mod group;
mod long;
pub mod routes;

pub use group::{Group, Variant};
pub use routes::SCHEME;
