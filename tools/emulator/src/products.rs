//! Finds what `make` built.

use std::env;
use std::path::{Path, PathBuf};

use crate::Error;

#[cfg(target_os = "linux")]
pub struct Products {
    pub firmware: PathBuf,
    pub shim: PathBuf,
    pub fabric: PathBuf,
}

#[cfg(target_os = "linux")]
impl Products {
    pub fn find(options: &crate::Options, chip: &scotopic_protocol::Chip) -> Result<Self, Error> {
        let (folder, target) = (format!("bare-metal/{}/release", chip.rust_target), format!("firmware-{}", chip.name));
        Ok(Self {
            firmware: options.firmware.clone().map_or_else(|| find(&folder, "firmware", &target), Ok)?,
            shim: find(&folder, "shim", &target)?,
            fabric: match &options.stand_in {
                Some((program, _)) => program.clone(),
                None => fabric(&options.config, options.waveform.is_some())?,
            },
        })
    }
}

/// A configuration's Verilator process.
pub fn fabric(config: &str, is_traced: bool) -> Result<PathBuf, Error> {
    let (name, target) = if is_traced { ("fabric-traced", "traced") } else { ("fabric", "fabric") };
    find(config, name, &format!("{target}-{config}"))
}

/// Looks in `SCOTOPIC_BUILD_DIR`, or else in the checkout that this crate was compiled in.
pub fn find(folder: &str, name: &str, target: &str) -> Result<PathBuf, Error> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new(""));
    let build = env::var_os("SCOTOPIC_BUILD_DIR").map_or_else(|| checkout.join("build"), PathBuf::from);
    match build.join(folder).join(name) {
        path if path.is_file() => Ok(path),
        path => Err(Error::NotBuilt { path, target: target.into() }),
    }
}
