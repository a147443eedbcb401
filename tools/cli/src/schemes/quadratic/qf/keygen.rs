//! `scotopic qf keygen`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use scotopic_schemes::qf::{Function, KeyOptions, MasterKey};

use crate::arguments::{self, OutputArgs};
use crate::csv::CsvArgs;
use crate::schemes::quadratic::operands::read_matrix;
use crate::schemes::timing::TimingArgs;
use crate::{files, output};

/// Past this, a constant-time search takes most of a request.
const LONG_SEARCH: u64 = 1 << 40;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "FILE")]
    master_key: PathBuf,
    #[command(flatten)]
    function: FunctionArgs,
    /// Make the key for ciphertexts that `qf project`, or a set's projection, has taken through this matrix
    #[arg(long, value_name = "FILE")]
    projection: Option<PathBuf>,
    /// The largest magnitude of a result [default: the largest that any F within the weight bound could give]
    #[arg(long, value_name = "BOUND", value_parser = arguments::bound)]
    result_bound: Option<u64>,
    /// The largest magnitude of a weight, which is public [default: F's, rounded up to a power of two]
    #[arg(long, value_name = "BOUND", value_parser = weight_bound)]
    weight_bound: Option<u32>,
    #[command(flatten)]
    timing: TimingArgs,
    #[command(flatten)]
    csv: CsvArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct FunctionArgs {
    /// F as n rows of n integers, in CSV or JSON
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,
    /// F as the n integers of its diagonal
    #[arg(long, value_name = "FILE")]
    diagonal: Option<PathBuf>,
    /// F as rows of i, j and F[i][j], counting from 0
    #[arg(long, value_name = "FILE")]
    sparse: Option<PathBuf>,
}

impl FunctionArgs {
    fn read(&self, n: usize, csv: &CsvArgs) -> Result<Function> {
        match (&self.matrix, &self.diagonal, &self.sparse) {
            (Some(path), ..) => files::in_file(path, Function::dense(&read_matrix(path, csv, Some(n))?)),
            (_, Some(path), _) => files::in_file(path, Function::diagonal(&csv.vector(path, Some(n))?)),
            (.., Some(path)) => files::in_file(path, Function::from_triples(n, &csv.triples(path)?)),
            _ => bail!("give --matrix, --diagonal or --sparse"),
        }
    }
}

fn weight_bound(text: &str) -> Result<u32, &'static str> {
    u32::try_from(arguments::bound(text)?).map_err(|_| "a weight has at most 32 bits")
}

pub fn run(args: Args) -> Result<()> {
    let output = args.output.check()?.secret();
    let mut master = files::parse(&args.master_key, MasterKey::from_bytes)?;
    if let Some(path) = &args.projection {
        master = master.project(&read_matrix(path, &args.csv, None)?)?;
    }
    let constant_time = args.timing.is_constant();
    let options = KeyOptions { result_bound: args.result_bound, weight_bound: args.weight_bound, constant_time };
    let key = master.function_key_with(&args.function.read(master.n(), &args.csv)?, options)?;
    let bound = key.view().result_bound();
    if constant_time && args.result_bound.is_none() && bound > LONG_SEARCH {
        output::note(format_args!(
            "note: every request will search to the result bound, 2^{:.1}; a smaller --result-bound is faster",
            (bound as f64).log2()
        ));
    }
    output.write(key.as_bytes())
}
