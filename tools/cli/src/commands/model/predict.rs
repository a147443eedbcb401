//! `scotopic model predict`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_learn::MAX_FILE_BYTES;

use crate::files;
use crate::predictions::{Format, Prediction, Report};
use crate::samples::{SampleArgs, read_model};

#[derive(clap::Args)]
pub struct Args {
    /// A model's file, digits, mnist or fashion
    model: PathBuf,
    /// PNG or JPEG pictures, or samples in IDX, CSV, JSON or .npy
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: SampleArgs,
}

pub fn run(Args { model, inputs, format, reading }: Args) -> Result<()> {
    let (model, mut report) = (read_model(&model)?, Report::new(format));
    let read = |path: &PathBuf| reading.parse(path, &files::read(path, MAX_FILE_BYTES)?, model.schema());
    let all = inputs.iter().map(read).collect::<Result<Vec<_>>>()?;
    let each =
        inputs.iter().zip(&all).flat_map(|(path, samples)| samples.iter().enumerate().map(move |own| (path, own)));
    for (path, (index, sample)) in each.take(reading.limit()) {
        let scores = model.scores(sample)?;
        report.add(&Prediction::new(
            path,
            index,
            model.schema().answer(&scores),
            Some(model.schema()),
            Some(scores),
        ))?;
    }
    report.finish()
}
