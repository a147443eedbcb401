//! Lists the files in `parameters/`, so that a built-in curve needs nothing else.

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=parameters");
    let entries = fs::read_dir(Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("parameters"))?;
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.map(|entry| entry.path())).collect::<Result<_, _>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let texts: Vec<_> = paths.iter().map(|path| format!("include_str!({path:?})")).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("texts.rs"), format!("&[{}]", texts.join(", ")))?)
}
