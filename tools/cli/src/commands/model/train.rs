//! `scotopic model train`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::value_parser;
use scotopic_learn::{Encryptor, Training};

use super::report::Report;
use super::rounding::Rounding;
use crate::arguments::OutputArgs;
use crate::samples::{DataArgs, NO_DATA};
use crate::{files, output};

#[derive(clap::Args)]
#[command(
    after_help = "Where two defaults are given, the first is for pixels: 64 or more bytes, most of which go from dark to light."
)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Predict a number, with a linear or quadratic ridge regression, in place of a class
    #[arg(long, conflicts_with_all = ["public_key", "hidden", "input_bound", "Rounding", "epochs", "learning_rate", "weight_decay", "dropout"])]
    regression: bool,
    /// Keep N random samples out of training, and report the accuracy on them
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    hold_out: Option<u32>,
    /// Keep the features, ranges and classes of this public key, so that the model can replace the key's own
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input_bound", "range"])]
    public_key: Option<PathBuf>,
    /// The number of hidden units, which is the dimension of a projected ciphertext [default: 40, 16]
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// The largest value of a quantised feature [default: 3, 31, or more if the accuracy needs it]
    #[arg(long, value_name = "BOUND")]
    input_bound: Option<u8>,
    #[command(flatten)]
    rounding: Rounding,
    /// The number of passes over the samples, in floating point and again under rounding [default: 30, or enough for 2,000 steps]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// AdamW's first step size, which falls to zero along a cosine [default: 0.003, 0.02]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    /// AdamW's weight decay [default: 0.1, 0.01]
    #[arg(long, value_name = "RATE")]
    weight_decay: Option<f32>,
    /// The share of features that is zeroed in each training sample [default: 0.1, 0]
    #[arg(long, value_name = "SHARE")]
    dropout: Option<f32>,
    /// Seeds the first weights, the order of the samples, the dropout and --hold-out
    #[arg(long, value_name = "N", default_value_t = Training::default().seed)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let destination = args.output.check()?;
    if args.regression {
        let mut data = args.data.measurements(None)?.context(NO_DATA)?;
        let held_out = args.hold_out.map(|count| data.hold_out(count as usize, args.seed)).transpose()?;
        let model = data.regress()?;
        output::note(format_args!("on the {} samples:", if held_out.is_some() { "held-out" } else { "training" }));
        Report::of_regression(&model, held_out.as_ref().or(Some(&data)))?.note();
        return destination.write(model.to_json().as_bytes());
    }
    let key = args.public_key.as_ref().map(|path| files::parse(path, Encryptor::from_bytes)).transpose()?;
    let schema = key.as_ref().map(Encryptor::schema);
    let mut data = args.data.require(schema)?;
    let held_out = args.hold_out.map(|count| data.hold_out(count as usize, args.seed)).transpose()?;
    let mut settings = Training::for_data(&data);
    settings.hidden = args.hidden.unwrap_or(settings.hidden);
    settings.epochs = args.epochs.unwrap_or(settings.epochs);
    settings.learning_rate = args.learning_rate.unwrap_or(settings.learning_rate);
    settings.weight_decay = args.weight_decay.unwrap_or(settings.weight_decay);
    settings.dropout = args.dropout.unwrap_or(settings.dropout);
    (settings.range, settings.seed) = (args.rounding.range, args.seed);
    settings.input = schema.map(|schema| schema.input().clone());

    let bar = output::progress("training", settings.epochs as u64);
    let quantised = args.rounding.quantisation(args.input_bound).train(&data, &settings, |epoch| {
        bar.set_message(format!("training, loss {:.3}", epoch.loss));
        bar.set_position(epoch.number as u64);
    })?;
    drop(bar);

    let (name, data) = held_out.as_ref().map_or(("training", &data), |held_out| ("held-out", held_out));
    output::note(format_args!("on the {name} samples:"));
    Report::new(&quantised.model, Some(data), Some(&quantised.unquantised))?.note();
    args.rounding.check(&quantised)?;
    destination.write(quantised.model.to_json().as_bytes())
}
