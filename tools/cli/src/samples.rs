//! Files of samples in the clear, and models.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use scotopic_learn::{Dataset, MAX_FILE_BYTES, Model, Reading, Reference, Samples, Schema};

use crate::{files, output};

/// A file, or else the name of a built-in model.
pub fn read_model(path: &Path) -> Result<Model> {
    match Reference::ALL.into_iter().find(|reference| path == Path::new(reference.name()) && !path.is_file()) {
        Some(reference) => Ok(reference.model()),
        None => files::parse_read(path, &files::read(path, Model::MAX_BYTES)?, Model::from_json),
    }
}

fn tell(path: &Path, samples: &Samples) {
    samples.notes().iter().for_each(|note| output::note(format_args!("note: {}: {note}", files::name(path))));
}

/// How to read samples for a model.
#[derive(clap::Args)]
pub struct SampleArgs {
    /// A column of CSV to leave out: its name, first, last, or its number from 1
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// Swap a picture's black and white; MNIST's digits are white on black
    #[arg(long)]
    invert: bool,
    /// Stop after this many samples
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
}

impl SampleArgs {
    pub fn limit(&self) -> usize {
        self.limit.map_or(usize::MAX, |limit| limit as usize)
    }

    pub fn parse(&self, path: &Path, bytes: &[u8], schema: &Schema) -> Result<Samples> {
        let mut reading = Reading::default();
        (reading.schema, reading.label_column, reading.invert) =
            (Some(schema), self.label_column.as_deref(), self.invert);
        files::parse_read(path, bytes, |bytes| Samples::read(bytes, reading)).inspect(|samples| tell(path, samples))
    }
}

/// Labelled samples.
#[derive(clap::Args)]
pub struct DataArgs {
    /// The samples, one to a row: IDX, CSV, JSON or .npy, plain or gzipped
    #[arg(long, value_name = "FILE", requires = "labelling")]
    data: Option<PathBuf>,
    /// Each sample's class, in any of those formats: a number from 0 to 255, or a name
    #[arg(long, value_name = "FILE", group = "labelling", requires = "data")]
    labels: Option<PathBuf>,
    /// In place of --labels, a column of the CSV: its name, first, last, or its number from 1
    #[arg(long, value_name = "COLUMN", group = "labelling", requires = "data")]
    label_column: Option<String>,
}

impl DataArgs {
    pub fn require(&self) -> Result<Dataset> {
        self.read(None)?.context("give --data, with --labels or --label-column")
    }

    pub fn read(&self, schema: Option<&Schema>) -> Result<Option<Dataset>> {
        let Some(path) = &self.data else { return Ok(None) };
        let (mut reading, bytes) = (Reading::default(), files::read(path, MAX_FILE_BYTES)?);
        (reading.schema, reading.label_column) = (schema, self.label_column.as_deref());
        let data = match &self.labels {
            None => files::parse_read(path, &bytes, |bytes| Dataset::read(bytes, reading))?,
            Some(labels) => {
                let samples = files::parse_read(path, &bytes, |bytes| Samples::read(bytes, reading))?;
                files::parse_read(labels, &files::read(labels, MAX_FILE_BYTES)?, |bytes| {
                    Dataset::label(samples, bytes, reading)
                })?
            }
        };
        tell(path, data.unlabelled());
        Ok(Some(data))
    }
}
