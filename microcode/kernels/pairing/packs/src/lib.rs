//! The kernels as data, so that the firmware need not depend on their compiler.

#![no_std]

use scotopic_check::{Pack, Purpose};

/// Each built-in curve's pack for decryption, and then its pack for projection.
pub const BUILT_IN: &[&[u8]] = include!(concat!(env!("OUT_DIR"), "/packs.rs"));

pub fn all() -> impl Iterator<Item = Pack> {
    BUILT_IN.iter().map(|bytes| Pack::from_bytes(bytes).expect("the build script wrote it"))
}

pub fn find(curve: &str, purpose: Purpose) -> Option<Pack> {
    all().find(|pack| pack.curve == curve && pack.purpose == purpose)
}
