//! One module a command.

mod convert;
mod key;
mod qf;
mod serve;
pub mod table;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Functional encryption for quadratic functions
    #[command(subcommand)]
    Qf(qf::Command),
    /// Manage the function keys that an appliance stores
    #[command(subcommand)]
    Key(key::Command),
    /// Build and manage discrete-logarithm tables
    #[command(subcommand)]
    Table(table::Command),
    /// Convert a ciphertext or a function key between JSON and binary
    Convert(convert::Args),
    /// Run an emulated appliance until interrupted
    Serve(serve::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Command::Qf(command) => qf::run(command),
            Command::Key(command) => key::run(command),
            Command::Table(command) => table::run(command),
            Command::Convert(args) => convert::run(args),
            Command::Serve(args) => serve::run(args),
        }
    }
}
