//! `scotopic polynomials`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use scotopic_lattice_host::{BigUint, File, Kind, polynomials, routes};
use scotopic_protocol::file::MAGIC;

use crate::compute::ComputeArgs;
use crate::csv::{self, CsvArgs};
use crate::files::{self, Output};
use crate::schemes::lattice::operands::print_values;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Multiply two polynomials modulo X^n + 1 and q; prints the coefficients, one a line
    Multiply {
        /// Coefficients from the constant one up, as a row, a column or a JSON array; or a binary file
        #[arg(num_args = 2, required = true, value_names = ["A", "B"])]
        factors: Vec<PathBuf>,
        /// n, a power of two from 1024 to 16384; text needs it
        #[arg(long, value_name = "N", requires = "modulus")]
        degree: Option<usize>,
        /// q, from 2 to below 2^512, in decimal or as 0x and hex; text needs it
        #[arg(long, value_name = "Q", requires = "degree", value_parser = modulus)]
        modulus: Option<BigUint>,
        /// Write the product to this binary file instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        csv: CsvArgs,
        #[command(flatten)]
        compute: ComputeArgs,
    },
}

fn modulus(text: &str) -> Result<BigUint, &'static str> {
    polynomials::integer(text).and_then(|value| value.to_biguint()).ok_or("expected a whole number below 2^512")
}

pub fn run(Command::Multiply { factors, degree, modulus, output, force, csv, compute }: Command) -> Result<()> {
    let output = output.map(|path| Output::new(&path, force)?.binary()).transpose()?;
    let label = degree.zip(modulus).map(|(degree, modulus)| polynomials::label(degree, &modulus)).transpose()?;
    let read = |path: &PathBuf, bytes: &[u8]| -> Result<_> {
        if !bytes.starts_with(&MAGIC) {
            let label = label.context("a polynomial in text needs --degree and --modulus")?;
            let table = polynomials::read_table(bytes, &csv.options(), label.parameters.degree())?;
            csv::tell(path, &table.notes);
            return Ok(polynomials::from_table(table, label)?);
        }
        let file = File::parse(bytes, Kind::Polynomial)?;
        label.iter().try_for_each(|label| file.label.check_match(label, ["the file", "the command"]))?;
        Ok(bytes.to_vec())
    };
    let factor = |path: &PathBuf| files::parse(path, |bytes| read(path, bytes));
    let [a, b] = [factor(&factors[0])?, factor(&factors[1])?];
    compute.run(|calls| {
        let product = calls.compute(routes::MULTIPLY_POLYNOMIALS, None, &[], &[&a, &b])?;
        let file = File::parse(&product, Kind::Polynomial)?;
        match output {
            Some(output) => output.write(&product),
            None => print_values(&polynomials::read(&file).concat(), None),
        }
    })
}
