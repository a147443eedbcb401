//! `scotopic model`.

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use scotopic_learn::{Dataset, Evaluation, Model, Training};

use crate::arguments::OutputArgs;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train a quadratic network and quantise it
    Train(Train),
    /// Measure a model's accuracy and the size of its scores, in the clear
    Evaluate {
        /// A file from `scotopic model train`
        model: PathBuf,
        #[command(flatten)]
        data: DataArgs,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub struct DataArgs {
    /// The samples: an IDX file of unsigned bytes, plain or gzipped
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// Each sample's class, counted from 0, in the same format
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
}

impl DataArgs {
    fn read(&self) -> Result<Dataset> {
        Ok(Dataset::from_idx(&self.data, &self.labels)?)
    }
}

#[derive(clap::Args)]
pub struct Train {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Keep the last N samples out of training, and report the accuracy on them
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    hold_out: Option<u32>,
    /// The number of hidden units, which is the dimension of a projected ciphertext
    #[arg(long, value_name = "N", default_value_t = Training::default().hidden)]
    hidden: usize,
    /// The largest value of a quantised feature
    #[arg(long, value_name = "BOUND", default_value_t = Training::default().input_bound)]
    input_bound: u8,
    /// The largest weight of the first layer
    #[arg(long, value_name = "BOUND", default_value_t = 200, value_parser = value_parser!(u16).range(1..))]
    projection_bound: u16,
    /// The largest weight of the second layer
    #[arg(long, value_name = "BOUND", default_value_t = 40, value_parser = value_parser!(u16).range(1..))]
    diagonal_bound: u16,
    /// The number of passes over the samples
    #[arg(long, value_name = "N", default_value_t = Training::default().epochs)]
    epochs: usize,
    /// AdamW's first step size, which falls to zero along a cosine
    #[arg(long, value_name = "RATE", default_value_t = Training::default().learning_rate)]
    learning_rate: f32,
    /// AdamW's weight decay
    #[arg(long, value_name = "RATE", default_value_t = Training::default().weight_decay)]
    weight_decay: f32,
    /// The share of features that is zeroed in each training sample
    #[arg(long, value_name = "SHARE", default_value_t = Training::default().dropout)]
    dropout: f32,
    /// Seeds the first weights, the order of the samples and the dropout
    #[arg(long, value_name = "N", default_value_t = Training::default().seed)]
    seed: u64,
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Train(args) => train(args),
        Command::Evaluate { model, data, json } => {
            let evaluation = Model::open(&model)?.evaluate(&data.read()?)?;
            output::print(if json { serde_json::to_string(&evaluation)? } else { describe(&evaluation) })
        }
    }
}

fn train(args: Train) -> Result<()> {
    let destination = args.output.check()?;
    let mut data = args.data.read()?;
    let held_out = args.hold_out.map(|count| data.hold_out(count as usize)).transpose()?;
    let mut settings = Training::default();
    settings.hidden = args.hidden;
    settings.input_bound = args.input_bound;
    settings.epochs = args.epochs;
    settings.learning_rate = args.learning_rate;
    settings.weight_decay = args.weight_decay;
    settings.dropout = args.dropout;
    settings.seed = args.seed;

    let bar = output::progress("training", args.epochs as u64);
    let network = scotopic_learn::train(&data, &settings, |epoch| {
        bar.set_message(format!("training, loss {:.3}", epoch.loss));
        bar.inc(1);
    })?;
    drop(bar);
    let model = network.quantise(args.projection_bound, args.diagonal_bound)?;
    destination.write(model.to_json().as_bytes())?;

    let (name, data) = held_out.as_ref().map_or(("training", &data), |held_out| ("held-out", held_out));
    let evaluation = model.evaluate(data)?;
    let before = accuracy(network.correct(data), evaluation.samples);
    output::note(format_args!("on the {name} samples:\nunquantised    {before}\n{}", describe(&evaluation)));
    Ok(())
}

fn accuracy(correct: usize, samples: usize) -> String {
    format!("{:.2}% ({correct} of {samples})", 100.0 * correct as f64 / samples as f64)
}

fn describe(evaluation: &Evaluation) -> String {
    let size = |value: u64| if value == 0 { "0".into() } else { format!("{value} (2^{:.1})", (value as f64).log2()) };
    format!(
        "accuracy       {}\nmean score     {}\nlargest score  {}\nscore bound    {}",
        accuracy(evaluation.correct, evaluation.samples),
        size(evaluation.mean_score.round() as u64),
        size(evaluation.largest_score),
        size(evaluation.score_bound),
    )
}
