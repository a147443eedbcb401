//! Arguments that several commands share.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use scotopic_bench::Workload;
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

#[derive(Clone, Copy, clap::Args)]
pub struct InsecureArgs {
    /// Allow the schemes that are not secure: YASHE, CMNT and CNT
    #[arg(long)]
    pub insecure: bool,
}

impl InsecureArgs {
    /// For the commands of such a scheme. `reason` says why it is not secure.
    pub fn require(self, reason: &str) -> Result<()> {
        ensure!(self.insecure, "{reason}; give --insecure to use it all the same");
        Ok(())
    }
}

/// Parses a curve's name, and lists the curves in the help.
pub fn curve() -> impl TypedValueParser<Value = Curve> {
    #[derive(Clone)]
    struct Parser;
    impl TypedValueParser for Parser {
        type Value = Curve;

        fn parse_ref(
            &self,
            command: &clap::Command,
            flag: Option<&clap::Arg>,
            name: &OsStr,
        ) -> Result<Curve, clap::Error> {
            str::parse::<Curve>.parse_ref(command, flag, name)
        }

        fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
            Some(Box::new(Curve::all().map(|curve| curve.name().into())))
        }
    }
    Parser
}

/// Parses a workload's name, and describes the workloads in the help.
pub fn workload() -> impl TypedValueParser<Value = Workload> {
    let names = Workload::all().map(|workload| PossibleValue::new(workload.name).help(workload.work));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Workload>())
}

/// Parses the name of a key, a set or a credential.
pub fn name(text: &str) -> Result<String, scotopic_protocol::Error> {
    scotopic_protocol::api::check_name(text).map(|()| text.into())
}

/// Parses one of `values` by its name, and lists them in the help.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    values: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let find = move |text: String| values.iter().copied().find(|&value| name(value) == text).ok_or("it is unknown");
    PossibleValuesParser::new(values.iter().map(|&value| name(value))).try_map(find)
}

/// Parses `4000` or `2^33`.
pub fn bound(text: &str) -> Result<u64, &'static str> {
    let value = match text.strip_prefix("2^") {
        Some(exponent) => exponent.parse().ok().and_then(|exponent| 1u64.checked_shl(exponent)),
        None => text.parse().ok(),
    };
    value.ok_or("expected a whole number such as 4000 or 2^33, below 2^64")
}

pub fn engine() -> impl TypedValueParser<Value = scotopic_emulator::Engine> {
    clap::builder::PossibleValuesParser::new(["model", "rtl"]).try_map(|name| name.parse())
}
