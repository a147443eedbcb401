//! `scotopic model`.

mod import;
mod keygen;
mod predict;
mod report;
mod rounding;
mod train;

use std::path::PathBuf;

use anyhow::Result;
use report::Report;
use scotopic_learn::Task;

use crate::output;
use crate::samples::{DataArgs, read_model};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train a quadratic network, or a regression, and quantise it
    Train(train::Args),
    /// Make a model of integer weights, or quantise floating-point ones
    Import(import::Args),
    /// Give a model's bound on its scores and its predicted time, and with data its accuracy
    Evaluate {
        /// A model's file, digits, mnist or fashion
        model: PathBuf,
        #[command(flatten)]
        data: DataArgs,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Give the answers that an appliance would, in the clear
    Predict(predict::Args),
    /// Make a model's public key for data owners, and its set of keys for an appliance
    Keygen(keygen::Args),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Train(args) => train::run(args),
        Command::Import(args) => import::run(args),
        Command::Predict(args) => predict::run(args),
        Command::Keygen(args) => keygen::run(args),
        Command::Evaluate { model, data, json } => {
            let model = read_model(&model)?;
            let report = match model.schema().task() {
                Task::Values => Report::of_regression(&model, data.measurements(Some(model.schema()))?.as_ref())?,
                _ => Report::new(&model, data.read(Some(model.schema()))?.as_ref(), None)?,
            };
            output::print(if json { serde_json::to_string(&report)? } else { report.to_string() })?;
            report.warnings.iter().for_each(output::warn);
            Ok(())
        }
    }
}
