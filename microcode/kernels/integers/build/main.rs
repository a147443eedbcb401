//! Writes and checks the libraries for each width.

#[path = "../src/layout.rs"]
mod layout;
mod program;
mod rows;
mod spectra;
mod sums;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use num_bigint::BigUint;
use scotopic_isa::Width;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build");
    let mut code = String::from("[");
    for &width in Width::ALL {
        let primes = scotopic_ntt_kernels::build::primes(width).first_chunk().ok_or("too few primes")?.clone();
        assert!(
            primes.iter().product::<BigUint>().bits() as usize > layout::COEFFICIENT_BITS,
            "the primes are too small"
        );
        let (sums, rows) = (sums::draft(width, &primes).to_rust()?, rows::draft(width).to_rust()?);
        let spectra = primes.iter().map(|prime| spectra::draft(width, prime).to_rust());
        let spectra = spectra.collect::<Result<Vec<_>, _>>()?.join(", ");
        code += &format!("Libraries {{ sums: {sums}, spectra: [{spectra}], rows: {rows} }},");
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("libraries.rs"), code + "]")?)
}
