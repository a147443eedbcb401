//! The systems of Bahadori and Järvinen's Paillier accelerator (TVLSI 2020), on the appliance.

#![no_std]

extern crate alloc;

pub mod files;
pub mod limits;
