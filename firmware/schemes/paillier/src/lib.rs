//! The systems of Bahadori and Järvinen's Paillier accelerator (TVLSI 2020), on the appliance.

#![no_std]

extern crate alloc;

mod body;
mod decrypt;
mod distances;
pub mod files;
mod group;
mod homomorphic;
pub mod limits;
mod mife_decrypt;
mod mife_encrypt;
pub mod mife_masks;
mod modular;
pub mod routes;

pub use routes::SCHEME;
