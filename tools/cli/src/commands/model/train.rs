//! `scotopic model train`.

use anyhow::Result;
use clap::value_parser;
use scotopic_learn::Training;

use super::{Report, Rounding};
use crate::arguments::OutputArgs;
use crate::output;
use crate::samples::DataArgs;

#[derive(clap::Args)]
#[command(
    after_help = "Where two defaults are given, the first is for pixels: whole numbers from 0 to 255, some of them 255."
)]
pub struct Args {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Keep N random samples out of training, and report the accuracy on them
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    hold_out: Option<u32>,
    /// The number of hidden units, which is the dimension of a projected ciphertext [default: 40, 16]
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// The largest value of a quantised feature [default: 4, 31]
    #[arg(long, value_name = "BOUND")]
    input_bound: Option<u8>,
    #[command(flatten)]
    rounding: Rounding,
    /// The number of passes over the samples [default: 30, or enough for 2,000 steps]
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
    let mut data = args.data.require()?;
    let held_out = args.hold_out.map(|count| data.hold_out(count as usize, args.seed)).transpose()?;
    let mut settings = Training::for_data(&data);
    settings.hidden = args.hidden.unwrap_or(settings.hidden);
    settings.input_bound = args.input_bound.unwrap_or(settings.input_bound);
    settings.epochs = args.epochs.unwrap_or(settings.epochs);
    settings.learning_rate = args.learning_rate.unwrap_or(settings.learning_rate);
    settings.weight_decay = args.weight_decay.unwrap_or(settings.weight_decay);
    settings.dropout = args.dropout.unwrap_or(settings.dropout);
    (settings.range, settings.seed) = (args.rounding.range, args.seed);

    let bar = output::progress("training", settings.epochs as u64);
    let network = scotopic_learn::train(&data, &settings, |epoch| {
        bar.set_message(format!("training, loss {:.3}", epoch.loss));
        bar.inc(1);
    })?;
    drop(bar);
    let model = args.rounding.apply(&network)?;
    destination.write(model.to_json().as_bytes())?;

    let (name, data) = held_out.as_ref().map_or(("training", &data), |held_out| ("held-out", held_out));
    output::note(format_args!("on the {name} samples:"));
    Report::new(&model, Some(data), Some(&network)).map(|report| report.note())
}
