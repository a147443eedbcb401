//! `scotopic model import`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use scotopic_learn::{Input, Layer, Model, Network};

use super::{Report, Rounding};
use crate::arguments::OutputArgs;
use crate::files;
use crate::samples::DataArgs;

const FLOAT_INPUT_BOUND: u8 = 15;

#[derive(clap::Args)]
#[command(
    after_help = "Weights that are all whole are taken as they are. Others must be for an input of 1, followed by \
    features that run from 0 to 1 over --range. Without --range a feature is a byte, from 0 to 255."
)]
pub struct Args {
    /// The first layer in CSV, JSON or .npy: for each hidden unit, a row of the bias's weight and each feature's
    #[arg(long, value_name = "FILE")]
    projection: PathBuf,
    /// The second layer: for each class, a row of the weights of the hidden units' squares
    #[arg(long, value_name = "FILE")]
    diagonals: PathBuf,
    /// The largest value of a quantised feature; integer weights need it [default: 15]
    #[arg(long, value_name = "BOUND")]
    input_bound: Option<u8>,
    /// For integer weights, the constant first coordinate [default: 1]
    #[arg(long, value_name = "VALUE")]
    bias: Option<u8>,
    /// The first layer has no column for the bias
    #[arg(long, conflicts_with = "bias")]
    no_bias: bool,
    #[command(flatten)]
    rounding: Rounding,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<()> {
    let destination = args.output.check()?;
    let (projection, diagonals) =
        (files::parse(&args.projection, Layer::read)?, files::parse(&args.diagonals, Layer::read)?);
    let projection = if args.no_bias { projection.with_zero_bias() } else { projection };
    let mut input = Input::bytes(args.input_bound.unwrap_or(FLOAT_INPUT_BOUND), args.bias.unwrap_or(1));
    input.ranges.extend(args.rounding.range.iter().cycle().take(projection.columns() - 1));

    let (model, network) = if projection.is_whole() && diagonals.is_whole() {
        args.input_bound
            .context("integer weights need --input-bound, the largest feature that they were trained on")?;
        (Model::import(input, &projection, &diagonals)?, None)
    } else {
        ensure!(args.bias.is_none(), "--bias is for integer weights, and these have fractions");
        let network = Network::import(input, projection, diagonals)?;
        (args.rounding.apply(&network)?, Some(network))
    };
    let report = Report::new(&model, args.data.read(Some(model.schema()))?.as_ref(), network.as_ref())?;
    destination.write(model.to_json().as_bytes())?;
    report.note();
    Ok(())
}
