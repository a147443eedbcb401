//! Predictions on standard output, each as soon as it is known.

use std::path::Path;

use anyhow::Result;
use scotopic_learn::{Answer, Schema};

use crate::output;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each sample's class, or its values, on a line
    Text,
    /// A header, and for each sample its file, index, class, and any scores, values and probabilities
    Csv,
    /// A list of objects with those fields
    Json,
}

#[derive(serde::Serialize)]
pub struct Prediction<'a> {
    file: String,
    /// In its file, from 0.
    index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    /// A set may give only the class.
    #[serde(skip_serializing_if = "Option::is_none")]
    scores: Option<Vec<i64>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    probabilities: Vec<f64>,
}

impl<'a> Prediction<'a> {
    pub fn new(
        path: &Path,
        index: usize,
        answer: Answer,
        schema: Option<&'a Schema>,
        scores: Option<Vec<i64>>,
    ) -> Self {
        let Answer { class, values, probabilities } = answer;
        let name = schema.zip(class).and_then(|(schema, class)| schema.class_names().get(class)).map(String::as_str);
        Prediction { file: path.to_string_lossy().into(), index, class, name, scores, values, probabilities }
    }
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
        let Prediction { file, index, class, name, scores, values, probabilities } = prediction;
        let class = name.map(String::from).or(class.map(|class| class.to_string()));
        // A model's precision is far below a 32-bit float's.
        let reals = |values: &[f64]| Vec::from_iter(values.iter().map(|&value| format!("{:?}", value as f32)));
        let scores = scores.iter().flatten().map(i64::to_string).collect();
        let lists = [("score", scores), ("value", reals(values)), ("probability", reals(probabilities))];
        self.rows += 1;
        if self.format == Format::Csv && self.rows == 1 {
            let columns = ["file", "index"].into_iter().chain(class.as_ref().map(|_| "class")).map(String::from);
            let numbered =
                lists.iter().flat_map(|(name, list)| (0..list.len()).map(move |own| format!("{name}_{own}")));
            output::print(csv_line(columns.chain(numbered))?)?;
        }
        output::print(match self.format {
            Format::Text => class.map_or_else(|| reals(values).join(","), |class| output::printable(&class)),
            Format::Csv => {
                let first = [cell(file), index.to_string()].into_iter().chain(class.as_deref().map(cell));
                csv_line(first.chain(lists.into_iter().flat_map(|(_, list)| list)))?
            }
            Format::Json => format!("{}{}", if self.rows == 1 { "[" } else { "," }, serde_json::to_string(prediction)?),
        })
    }

    /// Leaves whole JSON, also after a failure.
    pub fn finish(self) -> Result<()> {
        if self.format == Format::Json && self.rows > 0 { output::print("]") } else { Ok(()) }
    }
}
