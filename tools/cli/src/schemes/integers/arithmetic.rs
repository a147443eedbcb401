//! `scotopic integers`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use scotopic_integers_host::routes;
use scotopic_integers_host::text::{self, Operand};

use crate::compute::ComputeArgs;
use crate::{files, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the product of two integers
    Multiply(Args),
    /// Print the remainder of the first integer, modulo the second
    Reduce(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// A file with an integer of up to 2^25 bits, in decimal or as 0x and hex; - is standard input
    first: PathBuf,
    /// Another. The result is in decimal if both are, and otherwise in hex
    second: PathBuf,
    #[command(flatten)]
    compute: ComputeArgs,
}

pub fn run(command: Command) -> Result<()> {
    let (route, Args { first, second, compute }) = match command {
        Command::Multiply(args) => (routes::MULTIPLY, args),
        Command::Reduce(args) => (routes::REDUCE, args),
    };
    ensure!(first != second || !files::is_standard_stream(&first), "only one integer can come from standard input");
    let [first, second] = [files::parse(&first, Operand::parse)?, files::parse(&second, Operand::parse)?];
    compute.run(|calls| {
        let result = calls.compute(route, None, &[], &[&first.file, &second.file])?;
        output::print(text::integer(&result, first.is_decimal && second.is_decimal)?)
    })
}
