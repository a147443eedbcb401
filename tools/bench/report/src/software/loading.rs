//! Finding the libraries that no other build needs.
#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A file that `make bench` has put in `build/peers`.
pub fn peer(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../build/peers").join(name)
}

/// A shared library that stays loaded, so that its functions stay valid.
pub struct Shared(&'static libloading::Library);

impl Shared {
    pub fn open(name: impl AsRef<OsStr>) -> Result<Shared> {
        // SAFETY: the callers name mcl and OpenSSL, whose initialisers touch only their own state.
        let library =
            unsafe { libloading::Library::new(name) }.context("a library is missing; `make bench` gets it")?;
        Ok(Shared(Box::leak(Box::new(library))))
    }

    /// # Safety
    ///
    /// `F` must be a pointer to a function of the type that the library gives this name.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller's promise.
        Ok(*unsafe { self.0.get::<F>(name.as_bytes()) }?)
    }
}
