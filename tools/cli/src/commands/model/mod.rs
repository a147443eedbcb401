//! `scotopic model`.

mod import;
mod keygen;
mod report;
mod train;

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use scotopic_learn::{Model, Network};

use crate::output;
use crate::samples::{DataArgs, read_model};
use report::Report;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train a quadratic network and quantise it
    Train(train::Args),
    /// Make a model of integer weights, or quantise floating-point ones
    Import(import::Args),
    /// Give a model's bound on its scores and its predicted time, and with data its accuracy
    Evaluate {
        /// A model's file, mnist or fashion
        model: PathBuf,
        #[command(flatten)]
        data: DataArgs,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Make a model's public key for data owners, and its set of keys for an appliance
    Keygen(keygen::Args),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Train(args) => train::run(args),
        Command::Import(args) => import::run(args),
        Command::Keygen(args) => keygen::run(args),
        Command::Evaluate { model, data, json } => {
            let model = read_model(&model)?;
            let report = Report::new(&model, data.read(Some(model.schema()))?.as_ref(), None)?;
            output::print(if json { serde_json::to_string(&report)? } else { report.to_string() })?;
            report.warnings.iter().for_each(output::warn);
            Ok(())
        }
    }
}

/// How floating-point weights and features become integers.
#[derive(clap::Args)]
struct Rounding {
    /// The values of every feature that become 0 and the input bound, such as -1:1
    #[arg(long, value_name = "LOW:HIGH", value_parser = range, allow_hyphen_values = true)]
    range: Option<[f32; 2]>,
    /// The largest weight of the first layer
    #[arg(long, value_name = "BOUND", default_value_t = 200, value_parser = value_parser!(u16).range(1..))]
    projection_bound: u16,
    /// The largest weight of the second layer
    #[arg(long, value_name = "BOUND", default_value_t = 40, value_parser = value_parser!(u16).range(1..))]
    diagonal_bound: u16,
}

impl Rounding {
    fn apply(&self, network: &Network) -> Result<Model> {
        Ok(network.quantise(self.projection_bound, self.diagonal_bound)?)
    }
}

fn range(text: &str) -> Result<[f32; 2], &'static str> {
    let ends = text.split_once(':').and_then(|(low, high)| Some([low.parse().ok()?, high.parse().ok()?]));
    ends.filter(|[low, high]: &[f32; 2]| low < high && (high - low).is_finite())
        .ok_or("expected a number and a larger one, such as 0:1")
}
