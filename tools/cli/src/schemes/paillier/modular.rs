//! `scotopic modular`.

use anyhow::{Result, bail};
use scotopic_paillier_host::{Appliance, BigInt, BigUint, Error, common_shape, modular};

use crate::compute::ComputeArgs;
use crate::csv::CsvArgs;
use crate::schemes::paillier::operands::{Operand, print_array};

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
    #[arg(long, allow_hyphen_values = true)]
    modulus: Operand,
    /// An integer below the modulus, or a CSV file of them
    #[arg(allow_hyphen_values = true)]
    a: Operand,
    /// The same; an exponent may have up to 8192 bits
    #[arg(allow_hyphen_values = true)]
    b: Operand,
    #[command(flatten)]
    csv: CsvArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

type Operation = fn(&dyn Appliance, &BigInt, &[BigInt], &[BigInt]) -> Result<Vec<BigUint>, Error>;

pub fn run(command: Command) -> Result<()> {
    let (args, operation): (_, Operation) = match command {
        Command::Multiply(args) => (args, modular::multiply),
        Command::Power(args) => (args, modular::power),
    };
    let [modulus] = &args.modulus.read(&args.csv.dialect())?.to_integers()?[..] else {
        bail!("the modulus must be one integer")
    };
    let [a, b] = [args.a.read(&args.csv.options())?, args.b.read(&args.csv.options())?];
    let b = b.arranged_as(a.names())?;
    let (shape, a, b) = (common_shape(a.shape(), b.shape())?, a.to_integers()?, b.to_integers()?);
    args.compute.run(|calls| print_array(&shape, operation(calls, modulus, &a, &b)?))
}
