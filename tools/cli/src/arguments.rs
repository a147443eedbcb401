//! Arguments that several commands share.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use scotopic_schemes::Curve;

use crate::files::Output;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl OutputArgs {
    pub fn check(&self) -> Result<Output> {
        Output::new(&self.output, self.force)
    }
}

/// Parses a curve's name, and lists the curves in the help.
pub fn curve() -> impl TypedValueParser<Value = Curve> {
    PossibleValuesParser::new(Curve::all().map(Curve::name)).try_map(|name| name.parse::<Curve>())
}

/// Parses `4000` or `2^33`.
pub fn bound(text: &str) -> Result<u64, &'static str> {
    let value = match text.strip_prefix("2^") {
        Some(exponent) => exponent.parse().ok().and_then(|exponent| 1u64.checked_shl(exponent)),
        None => text.parse().ok(),
    };
    value.ok_or("expected a whole number such as 4000 or 2^33, below 2^64")
}
