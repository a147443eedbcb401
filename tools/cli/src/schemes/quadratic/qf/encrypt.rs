//! `scotopic qf encrypt`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_protocol::file;
use scotopic_schemes::qf::PublicKey;
use zeroize::Zeroizing;

use crate::arguments::OutputArgs;
use crate::csv::CsvArgs;
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// A file with one row or one column of integers, in CSV or JSON; - for standard input
    x: PathBuf,
    /// The same for y [default: y = x]
    y: Option<PathBuf>,
    #[command(flatten)]
    csv: CsvArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<()> {
    let output = args.output.check()?;
    // A model's public key is followed by its features.
    let key = files::parse(&args.public_key, |bytes| PublicKey::from_bytes(file::split(bytes)?.1))?;
    let vector = |path: &PathBuf| args.csv.vector(path, Some(key.n())).map(Zeroizing::new);
    let x = vector(&args.x)?;
    let y = args.y.as_ref().map(vector).transpose()?;
    output.write(key.encrypt(&x, y.as_ref().unwrap_or(&x))?.as_bytes())
}
