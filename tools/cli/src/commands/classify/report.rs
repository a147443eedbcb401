//! Predictions on standard output, each as soon as it is known.

use anyhow::Result;

use crate::output;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each sample's class on a line
    Text,
    /// A header, and for each sample its file, index, class and any scores
    Csv,
    /// A list of objects with those fields
    Json,
}

#[derive(serde::Serialize)]
pub struct Prediction<'a> {
    pub file: String,
    /// In its file, from 0.
    pub index: usize,
    pub class: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    /// A set may give only the class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<Vec<i64>>,
}

pub struct Report {
    format: Format,
    rows: usize,
}

/// A spreadsheet would take text that starts like a formula for one.
fn cell(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    format!("{}{}", if is_formula { "'" } else { "" }, output::printable(text))
}

fn csv_line(cells: impl IntoIterator<Item = String>) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells)?;
    Ok(String::from_utf8(writer.into_inner()?)?.trim_end_matches('\n').into())
}

impl Report {
    pub fn new(format: Format) -> Report {
        Report { format, rows: 0 }
    }

    pub fn add(&mut self, prediction: &Prediction) -> Result<()> {
        let Prediction { file, index, class, name, scores } = prediction;
        let (class, scores) = (name.map_or(class.to_string(), String::from), scores.as_deref().unwrap_or_default());
        self.rows += 1;
        if self.format == Format::Csv && self.rows == 1 {
            let columns = ["file", "index", "class"].map(String::from).into_iter();
            output::print(csv_line(columns.chain((0..scores.len()).map(|class| format!("score_{class}"))))?)?;
        }
        output::print(match self.format {
            Format::Text => output::printable(&class),
            Format::Csv => csv_line(
                [cell(file), index.to_string(), cell(&class)].into_iter().chain(scores.iter().map(i64::to_string)),
            )?,
            Format::Json => format!("{}{}", if self.rows == 1 { "[" } else { "," }, serde_json::to_string(prediction)?),
        })
    }

    /// Leaves whole JSON, also after a failure.
    pub fn finish(self) -> Result<()> {
        if self.format == Format::Json && self.rows > 0 { output::print("]") } else { Ok(()) }
    }
}
