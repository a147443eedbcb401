//! `scotopic table`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use scotopic_appliance::table::{MAX_FINGERPRINT_BITS, Table};
use scotopic_schemes::Curve;

use crate::appliance::ApplianceArgs;
use crate::arguments::{self, OutputArgs};
use crate::files::Output;
use crate::output;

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
            build(curve, bits, fingerprint_bits, output.check()?)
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

/// Builds a table file, replacing any file at `path`.
pub fn build_file(curve: Curve, bits: u32, fingerprint_bits: u32, path: &Path) -> Result<()> {
    build(curve, bits, fingerprint_bits, Output::new(path, true)?)
}

fn build(curve: Curve, bits: u32, fingerprint_bits: u32, output: Output) -> Result<()> {
    let start = Instant::now();
    let table = build_table(curve, bits, fingerprint_bits)?;
    let bar = output::progress("writing the table", table.file_bytes());
    output.write_with(|file| table.write(|bytes| file.write_all(bytes).map(|()| bar.inc(bytes.len() as u64))))?;
    drop(bar);
    output::note(format_args!("built 2^{bits} entries for {curve} in {:.1} s", start.elapsed().as_secs_f64()));
    Ok(())
}

/// Builds a table in memory, on every core, with a progress bar.
pub fn build_table(curve: Curve, bits: u32, fingerprint_bits: u32) -> Result<Table> {
    let mut table = Table::new(curve.name(), bits, fingerprint_bits)?;
    let bar = output::progress("building the table", 1 << bits);
    scotopic_schemes::table::fingerprints(curve, 1 << bits, |first, batch| {
        bar.inc(batch.len() as u64);
        (first..).zip(batch).try_for_each(|(index, &fingerprint)| table.insert(index, fingerprint).map(drop))
    })?;
    Ok(table)
}
