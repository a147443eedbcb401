//! `scotopic model import`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use scotopic_learn::{Dataset, Input, Layer, Model, Network, Schema};
use scotopic_text::share_a_name;

use super::report::Report;
use super::rounding::Rounding;
use crate::arguments::OutputArgs;
use crate::samples::DataArgs;
use crate::{csv, files, output};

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
    /// The largest value of a quantised feature; integer weights need it [default: 15, or more if the accuracy needs it]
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

impl Args {
    fn layer(&self, path: &Path) -> Result<Layer> {
        let layer = files::parse(path, |bytes| Layer::read_with(bytes, &self.data.csv.dialect()))?;
        csv::tell(path, layer.notes());
        Ok(layer)
    }

    /// The data, and the input with what they say of it. Names that the data know nothing of, such as w1 and w2, are
    /// those of the weights and not of the features.
    fn read_data(&self, mut input: Input, features: usize) -> Result<(Option<Dataset>, Input)> {
        let read = |input: &Input| self.data.read(Some(&Schema::new(features, input.clone(), Vec::new())?));
        let data = read(&input).or_else(|refusal| {
            let names = std::mem::take(&mut input.names);
            let is_foreign = |data: &Dataset| !share_a_name(&names, data.unlabelled().names());
            (!names.is_empty()).then(|| read(&input).ok()?.filter(is_foreign)).flatten().map(Some).ok_or(refusal)
        })?;
        let input = data.iter().fold(input, |input, data| input.described_by(data.unlabelled()));
        Ok((data, input))
    }
}

pub fn run(args: Args) -> Result<()> {
    let destination = args.output.check()?;
    let (projection, diagonals) = (args.layer(&args.projection)?, args.layer(&args.diagonals)?);
    let projection = if args.no_bias { projection.with_zero_bias() } else { projection.with_bias_first() };
    let (features, is_whole) = (projection.columns() - 1, projection.is_whole() && diagonals.is_whole());
    let mut input = Input::bytes(args.input_bound.unwrap_or(Network::INPUT_BOUND), args.bias.unwrap_or(1));
    input.ranges.extend(args.rounding.range.iter().cycle().take(features));
    input.names = projection.feature_names().into();
    let (data, input) = args.read_data(input, features)?;

    let model = if is_whole {
        args.input_bound
            .context("integer weights need --input-bound, the largest feature that they were trained on")?;
        let model = Model::import(input, &projection, &diagonals)?;
        Report::new(&model, data.as_ref(), None)?.note();
        model
    } else {
        ensure!(args.bias.is_none(), "--bias is for integer weights, and these have fractions");
        let network = Network::import(input, projection, diagonals)?;
        let quantised = args.rounding.quantisation(args.input_bound).apply(network, data.as_ref())?;
        Report::new(&quantised.model, data.as_ref(), Some(&quantised.unquantised))?.note();
        if data.is_none() {
            output::note("note: with --data and labels, the bounds are chosen and checked on real samples");
        }
        args.rounding.check(&quantised).map(|()| quantised.model)?
    };
    destination.write(model.to_json().as_bytes())
}
