//! Compiles a library for each width and shape.

mod kernels;
#[path = "../src/layout.rs"]
mod layout;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use scotopic_isa::Width;
use scotopic_ntt_kernels::build::Program;

use crate::kernels::add_kernels;
use crate::layout::Shape;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build");
    let mut list = String::from("&[");
    for &width in Width::ALL {
        let transform = Program::new(width);
        for shape in Shape::all(width) {
            let mut program = transform.clone();
            add_kernels(&mut program, shape);
            list += &format!("({shape:?}, {}),", program.to_rust()?);
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("libraries.rs"), list + "]")?)
}
