//! `scotopic modular`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use scotopic_paillier_host::{Appliance, BigInt, BigUint, Error, common_shape, modular};

use crate::compute::ComputeArgs;
use crate::schemes::paillier::{print_array, read_plain};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print A times B, value by value
    Multiply(Args),
    /// Print A to the power B, value by value
    Power(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// An odd integer of up to 8192 bits, or a file that holds it
    #[arg(long, allow_negative_numbers = true)]
    modulus: PathBuf,
    /// An integer below the modulus, or a CSV file of them
    #[arg(allow_negative_numbers = true)]
    a: PathBuf,
    /// The same; an exponent may have up to 8192 bits
    #[arg(allow_negative_numbers = true)]
    b: PathBuf,
    #[command(flatten)]
    compute: ComputeArgs,
}

type Operation = fn(&dyn Appliance, &BigInt, &[BigInt], &[BigInt]) -> Result<Vec<BigUint>, Error>;

pub fn run(command: Command) -> Result<()> {
    let (args, operation): (_, Operation) = match command {
        Command::Multiply(args) => (args, modular::multiply),
        Command::Power(args) => (args, modular::power),
    };
    let [modulus] = &read_plain(&args.modulus)?.to_integers()?[..] else { bail!("the modulus must be one integer") };
    let [a, b] = [read_plain(&args.a)?, read_plain(&args.b)?];
    let (shape, a, b) = (common_shape(a.shape(), b.shape())?, a.to_integers()?, b.to_integers()?);
    args.compute.run(|calls| print_array(&shape, operation(calls, modulus, &a, &b)?))
}
