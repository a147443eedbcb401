//! The files and the values of polynomials, YASHE and BFV.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use scotopic_lattice_host::{File, Kind};

use super::Facts;
use crate::files::{self, Output};
use crate::output;

#[derive(clap::Args)]
pub struct DecryptArgs {
    #[arg(long, value_name = "FILE")]
    pub secret_key: PathBuf,
    pub ciphertext: PathBuf,
    /// Print only the first so many
    #[arg(long, value_name = "N")]
    pub count: Option<usize>,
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
