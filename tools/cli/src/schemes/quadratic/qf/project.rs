//! `scotopic qf project`.

use std::path::PathBuf;

use anyhow::Result;

use crate::arguments::OutputArgs;
use crate::csv::CsvArgs;
use crate::schemes::quadratic::operands::{read_ciphertext, read_matrix};

#[derive(clap::Args)]
pub struct Args {
    /// P as rows of n integers, in CSV or JSON
    #[arg(long, value_name = "FILE")]
    projection: PathBuf,
    /// A ciphertext, binary or JSON
    ciphertext: PathBuf,
    #[command(flatten)]
    csv: CsvArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<()> {
    let output = args.output.check()?;
    let matrix = read_matrix(&args.projection, &args.csv, None)?;
    output.write(read_ciphertext(&args.ciphertext)?.project(&matrix)?.as_bytes())
}
