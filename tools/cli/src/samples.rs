//! Files of samples in the clear, and models.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use scotopic_learn::{Dataset, MAX_FILE_BYTES, Measurements, Model, Reading, Reference, Samples, Schema};

use crate::csv::{CsvArgs, tell};
use crate::files;

/// A file, or else the name of a built-in model.
pub fn read_model(path: &Path) -> Result<Model> {
    match Reference::ALL.into_iter().find(|reference| path == Path::new(reference.name())) {
        Some(reference) => files::check_not_shadowed(path, "a built-in model").map(|()| reference.model()),
        None => files::parse_read(path, &files::read(path, Model::MAX_BYTES)?, Model::from_json),
    }
}

/// How to read samples for a model.
#[derive(clap::Args)]
pub struct SampleArgs {
    /// A column of CSV to leave out: its name, first, last, or its number from 1
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
    /// Swap a picture's black and white [default: where the model's ground calls for that]
    #[arg(long)]
    invert: bool,
    /// Never swap them
    #[arg(long, conflicts_with = "invert")]
    no_invert: bool,
    /// Stop after this many samples
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    #[command(flatten)]
    csv: CsvArgs,
}

impl SampleArgs {
    pub fn limit(&self) -> usize {
        self.limit.map_or(usize::MAX, |limit| limit as usize)
    }

    pub fn parse(&self, path: &Path, bytes: &[u8], schema: &Schema) -> Result<Samples> {
        let mut reading = Reading::default();
        (reading.schema, reading.label_column, reading.invert) =
            (Some(schema), self.label_column.as_deref(), self.invert);
        (reading.table, reading.keep_ground) = (self.csv.options(), self.no_invert);
        files::parse_read(path, bytes, |bytes| Samples::read(bytes, reading))
            .inspect(|samples| tell(path, samples.notes()))
    }
}

/// Labelled samples.
#[derive(clap::Args)]
pub struct DataArgs {
    /// The samples, one to a row: IDX, CSV, JSON or .npy, plain or gzipped
    #[arg(long, value_name = "FILE", requires = "labelling")]
    data: Option<PathBuf>,
    /// Each sample's class, or its target for a regression, in any of those formats
    #[arg(long, value_name = "FILE", group = "labelling", requires = "data")]
    labels: Option<PathBuf>,
    /// In place of --labels, a column of the CSV: its name, first, last, or its number from 1
    #[arg(long, value_name = "COLUMN", group = "labelling", requires = "data")]
    label_column: Option<String>,
    /// Columns whose numbers are categories: their names, parted by commas. Columns of words need no flag
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', requires = "data")]
    categorical: Vec<String>,
    #[command(flatten)]
    pub csv: CsvArgs,
}

pub const NO_DATA: &str = "give --data, with --labels or --label-column";

impl DataArgs {
    fn reading<'a>(&'a self, schema: Option<&'a Schema>) -> Reading<'a> {
        let mut reading = Reading::default();
        (reading.schema, reading.label_column) = (schema, self.label_column.as_deref());
        (reading.categorical, reading.table) = (&self.categorical, self.csv.options());
        reading
    }

    /// For a regression.
    pub fn measurements(&self, schema: Option<&Schema>) -> Result<Option<Measurements>> {
        let Some(path) = &self.data else { return Ok(None) };
        let (reading, bytes) = (self.reading(schema), files::read(path, MAX_FILE_BYTES)?);
        let samples = files::parse_read(path, &bytes, |bytes| Samples::read(bytes, reading))?;
        tell(path, samples.notes());
        let own =
            self.labels.as_ref().map(|path| anyhow::Ok((path, files::read(path, MAX_FILE_BYTES)?))).transpose()?;
        let (path, bytes) = own.unwrap_or((path, bytes));
        files::parse_read(path, &bytes, |bytes| Measurements::read(samples, bytes, reading)).map(Some)
    }

    pub fn require(&self, schema: Option<&Schema>) -> Result<Dataset> {
        self.read(schema)?.context(NO_DATA)
    }

    pub fn read(&self, schema: Option<&Schema>) -> Result<Option<Dataset>> {
        let Some(path) = &self.data else { return Ok(None) };
        let (reading, bytes) = (self.reading(schema), files::read(path, MAX_FILE_BYTES)?);
        let data = match &self.labels {
            None => files::parse_read(path, &bytes, |bytes| Dataset::read(bytes, reading))?,
            Some(labels) => {
                let samples = files::parse_read(path, &bytes, |bytes| Samples::read(bytes, reading))?;
                files::parse_read(labels, &files::read(labels, MAX_FILE_BYTES)?, |bytes| {
                    Dataset::label(samples, bytes, reading)
                })?
            }
        };
        tell(path, data.unlabelled().notes());
        Ok(Some(data))
    }
}
