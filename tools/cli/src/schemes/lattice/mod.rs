//! BFV, YASHE and their polynomials.

mod bfv;
mod circuits;
pub mod operands;
mod polynomials;
mod yashe;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Homomorphic arithmetic with BFV, on the files of the fhe crate
    #[command(subcommand)]
    Bfv(bfv::Command),
    /// Homomorphic arithmetic with YASHE, which is not secure
    #[command(subcommand)]
    Yashe(yashe::Command),
    /// Multiply polynomials modulo X^n + 1
    #[command(subcommand)]
    Polynomials(polynomials::Command),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Bfv(command) => bfv::run(command),
        Command::Yashe(command) => yashe::run(command),
        Command::Polynomials(command) => polynomials::run(command),
    }
}
