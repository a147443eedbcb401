#![no_std]
pub mod fabric;
