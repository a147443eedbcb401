//! `scotopic qf`.

mod decrypt;
mod encrypt;
mod keygen;
mod project;
mod setup;

use anyhow::Result;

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
