//! Functional encryption for quadratic functions, with its sets, tables, packs and pairings.

mod convert;
pub mod describe;
pub mod operands;
mod pack;
mod pairing;
mod qf;
mod set;
mod table;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Functional encryption for quadratic functions
    #[command(subcommand)]
    Qf(qf::Command),
    /// Manage the sets of keys that appliances store, each with an output policy and a quota
    #[command(subcommand)]
    Set(set::Command),
    /// Build and manage discrete-logarithm tables
    #[command(subcommand)]
    Table(table::Command),
    /// Convert a ciphertext or a function key between JSON and binary
    Convert(convert::Args),
    /// Compute pairings, or check that their product is one
    Pairing(pairing::Args),
    /// Build and load microcode for other curves and pairings
    #[command(subcommand)]
    Pack(pack::Command),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Qf(command) => qf::run(command),
        Command::Set(command) => set::run(command),
        Command::Table(command) => table::run(command),
        Command::Convert(args) => convert::run(args),
        Command::Pairing(args) => pairing::run(args),
        Command::Pack(command) => pack::run(command),
    }
}
