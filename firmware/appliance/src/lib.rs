#![no_std]
pub mod fabric;
extern crate alloc;
pub mod http;
