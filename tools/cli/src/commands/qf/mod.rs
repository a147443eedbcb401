//! `scotopic qf`.

mod decrypt;
mod encrypt;
mod keygen;
mod project;
mod setup;

use std::path::Path;

use anyhow::Result;
use scotopic_schemes::qf::{Ciphertext, FunctionKey, Matrix};
use scotopic_schemes::text;

use crate::files;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a master key and its public key
    Setup(setup::Args),
    /// Make the key that reveals the sum of F[i][j] x[i] y[j]
    Keygen(keygen::Args),
    /// Encrypt vectors x and y with the public key
    Encrypt(encrypt::Args),
    /// Turn a ciphertext of x and y into one of P x and P y
    Project(project::Args),
    /// Have an appliance decrypt; prints one integer a line, in key order
    Decrypt(decrypt::Args),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Setup(args) => setup::run(args),
        Command::Keygen(args) => keygen::run(args),
        Command::Encrypt(args) => encrypt::run(args),
        Command::Project(args) => project::run(args),
        Command::Decrypt(args) => decrypt::run(args),
    }
}

pub fn read_matrix(path: &Path) -> Result<Matrix> {
    files::parse(path, |bytes| Matrix::from_rows(&text::read_rows(bytes)?))
}

/// Reads a function key, and adds the constant-time policy if asked. Nothing removes that.
pub fn read_key(path: &Path, constant_time: bool) -> Result<FunctionKey> {
    files::parse(path, |bytes| parse_key(bytes, constant_time))
}

pub fn parse_key(bytes: &[u8], constant_time: bool) -> Result<FunctionKey> {
    let key = FunctionKey::from_bytes(bytes.to_vec())?;
    Ok(if constant_time { key.to_constant_time()? } else { key })
}

fn read_ciphertext(path: &Path) -> Result<Ciphertext> {
    files::parse(path, |bytes| Ciphertext::from_bytes(bytes.to_vec()))
}
