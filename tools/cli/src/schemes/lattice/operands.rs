//! The files and the values of polynomials, YASHE and BFV.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use scotopic_lattice_host::{Contents, Decrypted, Error, File, Kind, OVERFLOW, Operation, Range};

use crate::files::{self, Output};
use crate::output::Facts;
use crate::{arguments, output};

/// How `keygen` chooses t.
#[derive(clap::Args)]
pub struct ModulusArgs {
    /// The largest magnitude that a result may have, from which t follows; a smaller one leaves room for more noise
    /// [default: 2^33 for BFV, 524287 for YASHE]
    #[arg(long, value_name = "BOUND", value_parser = arguments::bound)]
    pub result_bound: Option<u64>,
    /// t itself. BFV's slots need a prime that is 1 modulo 2n, and YASHE takes 2 to 2^20
    #[arg(long, value_name = "T", value_parser = arguments::bound, conflicts_with = "result_bound")]
    pub plaintext_modulus: Option<u64>,
}

/// What `encrypt` says of the values.
#[derive(clap::Args)]
pub struct RangeArgs {
    /// The largest magnitude of a value; it is public [default: that of the least integer type that holds them]
    #[arg(long, value_name = "BOUND", value_parser = arguments::bound)]
    bound: Option<u64>,
    /// The values are residues modulo t: results may wrap, and decrypt to 0 to t - 1
    #[arg(long, conflicts_with = "bound")]
    modular: bool,
}

impl RangeArgs {
    /// Encrypts with this range. If t is too small, the error says what to do.
    pub fn encrypt(&self, encrypt: impl FnOnce(Range) -> Result<Vec<u8>, Error>) -> Result<Vec<u8>> {
        let range = if self.modular { Range::Modular } else { self.bound.map_or(Range::IntegerType, Range::Bound) };
        encrypt(range).map_err(advise)
    }
}

const WAYS_OUT: &str = "make keys with a larger --result-bound, or give --modular to compute modulo t";

/// Adds what to do, where t is too small.
pub fn advise(error: Error) -> anyhow::Error {
    match &error {
        Error::TooLarge { .. } => anyhow!("{error}; {WAYS_OUT}"),
        Error::File(refusal) if refusal.code == OVERFLOW => {
            anyhow!("{error}; encrypt with a tighter --bound, {WAYS_OUT}")
        }
        _ => error.into(),
    }
}

#[derive(clap::Args)]
pub struct WrapArgs {
    /// Let the result wrap: it and all that is computed from it are residues modulo t
    #[arg(long)]
    pub modular: bool,
}

impl WrapArgs {
    fn contents(&self, file: &File) -> Option<Contents> {
        if self.modular { file.contents.map(Contents::modular) } else { file.contents }
    }

    /// The file to send for this one, which is in the appliance's form.
    pub fn operand(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let file = File::parse(bytes, Kind::of(bytes).unwrap_or(Kind::BfvCiphertext))?;
        Ok(file.stating(self.contents(&file))?)
    }

    /// The two files to send. It refuses here what the appliance would, so as to name the flags that help.
    pub fn operands(&self, operation: Operation, [a, b]: [File; 2]) -> Result<[Vec<u8>; 2]> {
        a.label.check_match(&b.label, ["the first operand", "the second"])?;
        let contents = [a, b].map(|file| self.contents(&file));
        operation.contents(contents, &a.label.parameters).map_err(|error| advise(error.into()))?;
        Ok([a.stating(contents[0])?, b.stating(contents[1])?])
    }
}

#[derive(clap::Args)]
pub struct DecryptArgs {
    #[arg(long, value_name = "FILE")]
    pub secret_key: PathBuf,
    pub ciphertext: PathBuf,
    /// Print only the first so many
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// Print residues from 0 to t - 1, even of a ciphertext that holds integers
    #[arg(long)]
    modular: bool,
}

impl DecryptArgs {
    pub fn print(&self, plain: &Decrypted) -> Result<()> {
        match self.modular {
            true => print_values(&plain.residues(), self.count)?,
            false => print_values(&plain.values, self.count)?,
        }
        if plain.bound.is_none() {
            output::note(format_args!("these are residues modulo {}", plain.plaintext_modulus));
        }
        output::note(format_args!("the noise has room to grow by {} bits", plain.spare_bits - 1));
        Ok(())
    }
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

#[derive(clap::Args)]
pub struct KeyFileArgs {
    /// The file to write the secret to
    #[arg(long, value_name = "FILE")]
    secret_key: PathBuf,
    /// The file to write the key for encrypting to
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
}

impl KeyFileArgs {
    /// The secret key's file, the public key's, and these.
    pub fn check(&self, others: &[&Path]) -> Result<Vec<Output>> {
        let check = |path: &Path| Output::new(path, self.force)?.binary();
        let own = [check(&self.secret_key)?.secret(), check(&self.public_key)?];
        own.into_iter().map(Ok).chain(others.iter().copied().map(check)).collect()
    }
}

pub fn describe(_: &str, bytes: &[u8]) -> Result<Option<Facts>> {
    let value = |text: String| text.parse::<u64>().map_or(text.into(), Into::into);
    let facts = scotopic_lattice_host::describe(bytes)?;
    Ok(facts.map(|facts| facts.into_iter().map(|(name, text)| (name, value(text))).collect()))
}
