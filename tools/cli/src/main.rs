//! The `scotopic` command. Results go to standard output; progress and errors to standard error.

mod access;
mod appliance;
mod arguments;
mod ciphertexts;
mod commands;
mod compute;
mod costs;
mod files;
mod fleet;
mod interrupt;
mod output;
mod samples;
mod schemes;
mod secrets;
mod tables;

use std::process::ExitCode;

use clap::Parser;

/// Computes on encrypted data, with an appliance that reveals only what its keys allow.
#[derive(Parser)]
#[command(name = "scotopic", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

#[test]
fn the_arguments_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
