//! Each scheme's commands, and what `inspect` says of its files.

mod integers;
pub mod lattice;
pub mod paillier;
pub mod quadratic;
mod timing;

use anyhow::Result;

use crate::output::Facts;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Quadratic(quadratic::Command),
    #[command(flatten)]
    Paillier(paillier::Command),
    #[command(flatten)]
    Lattice(lattice::Command),
    #[command(flatten)]
    Integers(integers::Command),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Quadratic(command) => quadratic::run(command),
        Command::Paillier(command) => paillier::run(command),
        Command::Lattice(command) => lattice::run(command),
        Command::Integers(command) => integers::run(command),
    }
}

/// Describes a file whose header has this name, if the name is one of its scheme's.
type Describe = fn(&str, &[u8]) -> Result<Option<Facts>>;

pub const DESCRIBERS: &[Describe] =
    &[|_, bytes| Ok(scotopic_paillier_host::describe(bytes)?), integers::describe::named, lattice::operands::describe];
