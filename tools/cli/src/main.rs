//! The `scotopic` command. Results go to standard output; progress and errors to standard error.

mod access;
mod appliance;
mod arguments;
mod ciphertexts;
mod commands;
mod compute;
mod costs;
mod csv;
mod files;
mod fleet;
mod identity;
mod interrupt;
mod output;
mod predictions;
mod samples;
mod schemes;
mod secrets;
mod tables;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser};

/// Computes on encrypted data, with an appliance that reveals only what its keys allow.
#[derive(Parser)]
#[command(name = "scotopic", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn definition() -> clap::Command {
    appliance::with_force_for_logs(Cli::command())
}

fn run() -> Result<()> {
    let matches = definition().try_get_matches().unwrap_or_else(|error| {
        // clap would echo the control characters of a file's name.
        if std::env::args_os().any(|word| word.to_string_lossy().contains(char::is_control)) && error.use_stderr() {
            output::note(error.render().to_string().trim_end());
            std::process::exit(error.exit_code());
        }
        error.exit()
    });
    appliance::note_force_for_logs(&matches);
    Cli::from_arg_matches(&matches)?.command.run(definition())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

#[test]
fn the_arguments_are_consistent() {
    definition().debug_assert();
}
