//! The kernels as data, so that the firmware need not depend on their compiler.

#![no_std]

/// One pack file for each built-in curve.
pub const BUILT_IN: &[&[u8]] = include!(concat!(env!("OUT_DIR"), "/packs.rs"));
