//! `scotopic polynomials`, and what the lattice schemes' commands share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use scotopic_lattice_host::{BigUint, File, Kind, polynomials, routes};
use scotopic_protocol::file::MAGIC;
use scotopic_schemes::text;

use super::inspect::Facts;
use crate::compute::ComputeArgs;
use crate::files::{self, Output};
use crate::output;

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
        #[arg(long, requires = "output")]
        force: bool,
        #[command(flatten)]
        compute: ComputeArgs,
    },
}

fn modulus(text: &str) -> Result<BigUint, &'static str> {
    polynomials::integer(text).and_then(|value| value.to_biguint()).ok_or("expected a whole number below 2^512")
}

pub fn run(Command::Multiply { factors, degree, modulus, output, force, compute }: Command) -> Result<()> {
    let output = output.map(|path| Output::new(&path, force)?.binary()).transpose()?;
    let label = degree.zip(modulus).map(|(degree, modulus)| polynomials::label(degree, &modulus)).transpose()?;
    let read = |bytes: &[u8]| -> Result<_> {
        if !bytes.starts_with(&MAGIC) {
            let label = label.context("a polynomial in text needs --degree and --modulus")?;
            return Ok(polynomials::from_text(&text::decode(bytes)?, label)?);
        }
        let file = File::parse(bytes, Kind::Polynomial)?;
        label.iter().try_for_each(|label| file.label.check_match(label, ["the file", "the command"]))?;
        Ok(bytes.to_vec())
    };
    let [a, b] = [files::parse(&factors[0], read)?, files::parse(&factors[1], read)?];
    compute.run(|calls| {
        let product = calls.compute(routes::MULTIPLY_POLYNOMIALS, None, &[], &[&a, &b])?;
        let file = File::parse(&product, Kind::Polynomial)?;
        match output {
            Some(output) => output.write(&product),
            None => print_values(&polynomials::read(&file).concat(), None),
        }
    })
}

/// The first `count`, or all, one a line.
pub fn print_values(values: &[impl Display], count: Option<usize>) -> Result<()> {
    let count = count.unwrap_or(values.len());
    ensure!((1..=values.len()).contains(&count), "--count is {count}, not from 1 to {}", values.len());
    output::print(Vec::from_iter(values[..count].iter().map(ToString::to_string)).join("\n"))
}

/// A file that is sound and of this kind.
pub fn read(path: &Path, kind: Kind) -> Result<Vec<u8>> {
    files::parse(path, |bytes| checked(bytes, kind))
}

pub fn checked(bytes: &[u8], kind: Kind) -> Result<Vec<u8>> {
    Ok(File::parse(bytes, kind).map(|_| bytes.to_vec())?)
}

/// Files for keys, of which the first is secret.
pub fn key_files<const N: usize>(paths: [&Path; N], force: bool) -> Result<[Output; N]> {
    let mut outputs = Vec::<Output>::new();
    for path in paths {
        let output = Output::new(path, force)?.binary()?;
        ensure!(!outputs.iter().any(|other| other.is_same_as(&output)), "{} is named twice", files::name(path));
        outputs.push(if outputs.is_empty() { output.secret() } else { output });
    }
    outputs.try_into().ok().context("there is a file for each path")
}

pub fn describe(_: &str, bytes: &[u8]) -> Result<Option<Facts>> {
    let value = |text: String| text.parse::<u64>().map_or(text.into(), Into::into);
    let facts = scotopic_lattice_host::describe(bytes)?;
    Ok(facts.map(|facts| facts.into_iter().map(|(name, text)| (name, value(text))).collect()))
}
