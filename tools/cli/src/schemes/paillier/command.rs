//! `scotopic paillier`.

use anyhow::Result;

use super::{arithmetic, database, distances, encryption, keys};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a private key and its public key, as pheutil's files
    Keygen(keys::Keygen),
    /// Convert a private key between pheutil's file and the binary one that the API takes
    Convert(keys::Convert),
    /// Encrypt a number, or an array from CSV
    Encrypt(encryption::Encrypt),
    /// Decrypt pheutil's ciphertext or an array; prints one number a line, or a row of a matrix
    Decrypt(encryption::Decrypt),
    #[command(flatten)]
    Arithmetic(arithmetic::Command),
    /// Make a database for encrypted distances from CSV
    Database(database::Build),
    /// Find the rows nearest to a query that the appliance never sees; prints row, squared distance and label
    Nearest(distances::Nearest),
    /// Print each row's squared distance from an encrypted query, or write a masked share of them
    Distances(distances::All),
    /// Take the masks off a share, as the database's owner; prints each row's squared distance
    Unmask(distances::Unmask),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Keygen(args) => args.run(),
        Command::Convert(args) => args.run(),
        Command::Encrypt(args) => args.run(),
        Command::Decrypt(args) => args.run(),
        Command::Arithmetic(command) => command.run(),
        Command::Database(args) => args.run(),
        Command::Nearest(args) => args.run(),
        Command::Distances(args) => args.run(),
        Command::Unmask(args) => args.run(),
    }
}
