//! Compiles the kernels for each built-in curve.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use scotopic_check::Purpose;
use scotopic_curves::Curve;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut list = String::from("&[");
    for (curve, purpose) in Curve::built_in().iter().flat_map(|curve| Purpose::BUILT_IN.map(|purpose| (curve, purpose)))
    {
        let path = out.join(format!("{}-{purpose:?}.pack", curve.name));
        fs::write(&path, scotopic_pairing_kernels::compile(curve, purpose)?.to_bytes())?;
        list += &format!("include_bytes!({path:?}),");
    }
    Ok(fs::write(out.join("packs.rs"), list + "]")?)
}
