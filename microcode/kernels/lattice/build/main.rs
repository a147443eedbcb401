//! Compiles a library for each domain, width and shape.

mod kernels;
#[path = "../src/layout.rs"]
mod layout;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use scotopic_isa::Width;
use scotopic_ntt_kernels::build::Program;

use crate::kernels::add_kernels;
use crate::layout::{Domain, Shape};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build");
    let mut list = String::from("&[");
    for (&width, domain) in Width::ALL.iter().flat_map(|width| [(width, Domain::Blocks), (width, Domain::Points)]) {
        let transform = if domain == Domain::Blocks { Program::new(width) } else { Program::for_points(width) };
        for shape in Shape::all(width, domain) {
            let mut program = transform.clone();
            add_kernels(&mut program, shape, domain);
            list += &format!("(Domain::{domain:?}, {shape:?}, {}),", program.to_rust()?);
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("libraries.rs"), list + "]")?)
}
