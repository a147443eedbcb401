//! Paillier's scheme, and what is built on its arithmetic.

mod arithmetic;
mod command;
mod database;
mod distances;
mod encryption;
mod keys;
mod mife;
mod modular;
pub mod operands;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Paillier's additive encryption, and nearest neighbours of an encrypted query
    #[command(subcommand)]
    Paillier(command::Command),
    /// Functional encryption for inner products of several users' values
    #[command(subcommand)]
    Mife(mife::Command),
    /// Products and powers modulo an odd integer of up to 8192 bits
    #[command(subcommand)]
    Modular(modular::Command),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Paillier(command) => command::run(command),
        Command::Mife(command) => mife::run(command),
        Command::Modular(command) => modular::run(command),
    }
}
