//! The commands that compute on Paillier's ciphertexts.

use std::path::{Path, PathBuf};

use anyhow::Result;
use scotopic_paillier_host::{Array, Calculator, Error, Number, Plain, PublicKey, Randomness};

use crate::arguments::OutputArgs;
use crate::compute::ComputeArgs;
use crate::csv::CsvArgs;
use crate::files;
use crate::schemes::paillier::operands::{Operand, parse_table, read_large};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a ciphertext, or plain numbers, value by value
    Add {
        #[command(flatten)]
        args: Args,
        /// A ciphertext, a number or a CSV file
        #[arg(allow_hyphen_values = true)]
        term: Operand,
    },
    /// Multiply by plain numbers, value by value
    Multiply {
        #[command(flatten)]
        args: Args,
        /// A number or a CSV file
        #[arg(allow_hyphen_values = true)]
        factor: Operand,
    },
    /// Take the dot product of each row of an array with each row of plain weights
    Dot {
        #[command(flatten)]
        args: Args,
        /// A CSV file
        weights: Operand,
    },
    /// Add up each row of an array
    Sum(Args),
    /// Give the same values new randomness
    Rerandomise(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// pheutil's file or an array; - for standard input
    ciphertext: PathBuf,
    /// Needed for a ciphertext that pheutil wrote
    #[arg(long, value_name = "FILE")]
    public_key: Option<PathBuf>,
    /// The largest magnitude of a value that pheutil encrypted [default: assume that it fills half of N]
    #[arg(long, value_name = "NUMBER")]
    bound: Option<Number>,
    /// Round plain numbers to this many bits after the point [default: round nothing]
    #[arg(long, value_name = "BITS")]
    precision: Option<u32>,
    /// Do not re-randomise; whoever has the inputs can then test a guess of the plain numbers
    #[arg(long)]
    deterministic: bool,
    #[command(flatten)]
    csv: CsvArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Args {
    /// `other` is the key that another operand names.
    fn array(&self, path: &Path, file: &[u8], other: Option<&PublicKey>) -> Result<Array> {
        let given = self.public_key.as_deref().map(|path| files::parse(path, PublicKey::from_bytes)).transpose()?;
        let array = files::parse_read(path, file, |bytes| Array::from_bytes(bytes, given.as_ref().or(other)))?;
        Ok(array.or_with_bound(self.bound.as_ref())?)
    }

    fn first(&self, other: Option<&PublicKey>) -> Result<Array> {
        self.array(&self.ciphertext, &read_large(&self.ciphertext)?, other)
    }

    fn compute(&self, compute: impl FnOnce(Calculator) -> Result<Array, Error>) -> Result<()> {
        let (output, precision) = (self.output.check()?, self.precision);
        let randomness = if self.deterministic { Randomness::Inherited } else { Randomness::Fresh };
        self.compute.run(|appliance| {
            output.write(&compute(Calculator { appliance: Some(appliance), randomness, precision })?.to_bytes()?)
        })
    }

    fn with_plain(&self, b: Plain, compute: fn(Calculator, &Array, &Plain) -> Result<Array, Error>) -> Result<()> {
        let a = self.first(None)?;
        self.compute(|calculator| compute(calculator, &a, &b))
    }

    fn add(&self, operand: &Operand) -> Result<()> {
        let term = &operand.0;
        let plain = match operand.literal()? {
            Some(number) => number,
            None => match read_large(term)? {
                file if Array::is_encrypted(&file) => {
                    let a = self.first(files::parse_read(term, &file, Array::key_of)?.as_ref())?;
                    let b = self.array(term, &file, Some(a.key()))?;
                    return self.compute(|calculator| calculator.add(&a, &b));
                }
                file => files::in_file(term, Plain::from_table(parse_table(term, &file, &self.csv.options())?))?,
            },
        };
        self.with_plain(plain, |calculator, a, b| calculator.add_plain(a, b))
    }
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Command::Add { args, term } => args.add(&term),
            Command::Multiply { args, factor } => {
                args.with_plain(factor.read(&args.csv.options())?, |calculator, a, b| calculator.multiply(a, b))
            }
            Command::Dot { args, weights } => {
                args.with_plain(weights.read(&args.csv.options())?, |calculator, a, b| calculator.dot(a, b))
            }
            Command::Sum(args) => args.first(None).and_then(|a| args.compute(|calculator| calculator.sum(&a))),
            Command::Rerandomise(args) => {
                anyhow::ensure!(!args.deterministic, "re-randomising cannot be deterministic");
                args.first(None).and_then(|a| args.compute(|calculator| calculator.rerandomise(&a)))
            }
        }
    }
}
