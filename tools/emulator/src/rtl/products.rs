//! Finds what `make` built.

use std::env;
use std::path::{Path, PathBuf};

use crate::{Error, Options};

const BARE_METAL: &str = "aarch64/aarch64-unknown-none/release";

pub struct Products {
    pub firmware: PathBuf,
    pub shim: PathBuf,
    pub fabric: PathBuf,
}

impl Products {
    /// Looks in `SCOTOPIC_BUILD_DIR`, or else in the checkout that this crate was compiled in.
    pub fn find(options: &Options) -> Result<Self, Error> {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap_or(Path::new(""));
        let build = env::var_os("SCOTOPIC_BUILD_DIR").map_or_else(|| checkout.join("build"), PathBuf::from);
        let find = |folder: &str, name: &str, target: String| match build.join(folder).join(name) {
            path if path.is_file() => Ok(path),
            path => Err(Error::NotBuilt { path, target }),
        };
        let config = &options.config;
        Ok(Self {
            firmware: options.firmware.clone().map_or_else(|| find(BARE_METAL, "firmware", "build".into()), Ok)?,
            shim: find(BARE_METAL, "shim", "build".into())?,
            fabric: match (&options.stand_in, &options.waveform) {
                (Some((program, _)), _) => program.clone(),
                (_, None) => find(config, "fabric", format!("fabric-{config}"))?,
                (_, Some(_)) => find(config, "fabric-traced", format!("traced-{config}"))?,
            },
        })
    }
}
