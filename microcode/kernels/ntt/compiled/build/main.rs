//! Compiles the tables and the library of each width.

mod tables;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use scotopic_isa::Width;
use scotopic_ntt_kernels::build::Program;

use crate::tables::tables;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build");
    let mut list = String::from("[");
    for &width in Width::ALL {
        list += &format!("({}, {}),", Program::for_points(width).to_rust()?, tables(width));
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("compiled.rs"), list + "]")?)
}
