//! One module a command.

mod bench;
mod convert;
mod demo;
mod key;
mod microcode;
mod model;
mod profile;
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
    /// Train and evaluate the networks that classify encrypted data
    #[command(subcommand)]
    Model(model::Command),
    /// Classify an encrypted MNIST test image, showing each step
    Demo(demo::Args),
    /// Count what a workload costs, and derive its time on a board
    Bench(bench::Args),
    /// Show where the cycles of a workload go, by kernel and over time
    Profile(profile::Args),
    /// Inspect the kernels that the cores run
    #[command(subcommand)]
    Microcode(microcode::Command),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Command::Qf(command) => qf::run(command),
            Command::Key(command) => key::run(command),
            Command::Table(command) => table::run(command),
            Command::Convert(args) => convert::run(args),
            Command::Serve(args) => serve::run(args),
            Command::Model(command) => model::run(command),
            Command::Demo(args) => demo::run(args),
            Command::Bench(args) => bench::run(args),
            Command::Profile(args) => profile::run(args),
            Command::Microcode(command) => microcode::run(command),
        }
    }
}
