//! Reading and writing users' files. The path `-` is the standard stream.

mod claims;
mod output;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use claims::{claim_input, claim_output};
pub use output::Output;
use zeroize::Zeroizing;

use crate::output::printable;

/// The limit on keys, ciphertexts, vectors and matrices, in any of their forms.
const MAX_INPUT_BYTES: u64 = 512 << 20;

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path for a message, with control characters escaped.
pub fn name(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// For an argument that stands for something else, unless it is a file. If it could be either, it is refused.
pub fn check_not_shadowed(argument: &Path, other: &str) -> Result<()> {
    let name = name(argument);
    ensure!(!argument.is_file(), "{name} is a file, and also {other}; write ./{name} for the file, or else rename it");
    Ok(())
}

/// Reads a whole file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    claim_input(path)?;
    let contents = || -> io::Result<Vec<u8>> {
        let (source, size): (Box<dyn Read>, _) = match is_standard_stream(path) {
            true => (Box::new(io::stdin()), 0),
            false => (Box::new(File::open(path)?), fs::metadata(path)?.len()),
        };
        // A buffer that grew would leave copies of a secret behind.
        let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
        source.take(limit + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = contents().with_context(|| format!("cannot read {}", name(path)))?;
    ensure!(bytes.len() as u64 <= limit, "{} is larger than the limit of {limit} bytes", name(path));
    Ok(bytes)
}

/// Reads a file, parses it and wipes its bytes. An error names the file.
pub fn parse<T, E>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    parse_read(path, &Zeroizing::new(read(path, MAX_INPUT_BYTES)?), parse)
}

/// As [`parse`], for a file that has been read.
pub fn parse_read<T, E>(path: &Path, bytes: &[u8], parse: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    ensure!(!bytes.is_empty(), "{} is empty", input_name(path));
    in_file(path, parse(bytes))
}

fn input_name(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { name(path) }
}

/// Names the input that an error is about.
pub fn in_file<T, E>(path: &Path, outcome: Result<T, E>) -> Result<T>
where
    anyhow::Error: From<E>,
{
    outcome.map_err(|error| anyhow::Error::from(error).context(input_name(path)))
}

/// Opens a file to read it in pieces.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    claim_input(path)?;
    match is_standard_stream(path) {
        true => Ok(Box::new(io::stdin())),
        false => Ok(Box::new(File::open(path).with_context(|| format!("cannot read {}", name(path)))?)),
    }
}
