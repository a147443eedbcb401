//! `scotopic table`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_quadratic::table::MAX_FINGERPRINT_BITS;
use scotopic_schemes::Curve;

use crate::appliance::ApplianceArgs;
use crate::arguments::{self, OutputArgs};
use crate::{output, tables};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build a table file on this machine
    Build {
        #[arg(long, default_value_t, value_parser = arguments::curve())]
        curve: Curve,
        /// Make 2^BITS entries of 10 bytes each, for result bounds up to 2^(2 BITS)
        #[arg(long)]
        bits: u32,
        /// Keep fewer bits of each fingerprint, to test collisions
        #[arg(long, value_name = "BITS", default_value_t = MAX_FINGERPRINT_BITS)]
        fingerprint_bits: u32,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Load a table file into an appliance
    Load {
        file: PathBuf,
        #[command(flatten)]
        appliance: ApplianceArgs,
    },
    /// List an appliance's tables: curve, bits and fingerprint bits
    List(ApplianceArgs),
    /// Delete an appliance's table for a curve
    Delete {
        #[arg(value_parser = arguments::curve())]
        curve: Curve,
        #[command(flatten)]
        appliance: ApplianceArgs,
    },
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Build { curve, bits, fingerprint_bits, output } => {
            tables::build_file(curve, bits, fingerprint_bits, output.check()?)
        }
        Command::Load { file, appliance } => {
            let session = appliance.connect()?;
            session.load_table(&file)?;
            session.note_if_private();
            Ok(())
        }
        Command::List(appliance) => appliance.connect()?.call(|client| client.tables())?.iter().try_for_each(|table| {
            output::print(format_args!("{}\t{}\t{}", table.curve.escape_debug(), table.bits, table.fingerprint_bits))
        }),
        Command::Delete { curve, appliance } => appliance.connect()?.call(|client| client.delete_table(curve.name())),
    }
}
