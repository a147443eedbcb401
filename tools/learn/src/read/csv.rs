//! Samples and labels in CSV.

use scotopic_text::{Columns, Grid, excerpt, is_separator, number, read_table};

use super::{Array, MAX_VALUES, Table, Wanted};
use crate::Error;

pub(super) fn parse(text: &str, Wanted { label_column, names, .. }: Wanted<'_>) -> Result<Table, Error> {
    let columns = Columns { label: label_column, names, names_from: "the model was trained on" };
    let value = |cell: &str| number(cell).map(|value| value as f32).filter(|value| value.is_finite());
    let table = read_table(text, columns, MAX_VALUES, value)?;
    let array = Array { shape: table.shape.into(), values: table.values };
    Ok(Table { array, names: table.names, labels: table.labels, note: None })
}

/// One label on each line, or all of them on one, for this many samples.
pub(super) fn labels(text: &str, samples: usize) -> Result<Vec<String>, Error> {
    let grid = Grid::new(text, |_| false);
    let mut labels = match grid.lines[..] {
        [(line, _)] if samples > 1 => grid.cells(line)?,
        _ => grid
            .lines
            .iter()
            .map(|(line, _)| line.trim_matches(|c| c == '"' || c == ' ' || is_separator(c)).to_owned())
            .collect(),
    };
    // What is too many at the top is a heading, if it is no label that comes again.
    let extra = labels.len().saturating_sub(samples);
    if extra <= 3 && labels[..extra].iter().all(|line| number(line).is_none() && !labels[extra..].contains(line)) {
        labels.drain(..extra);
    }
    match labels.iter().find(|label| label.contains(is_separator) && number(label).is_none()) {
        Some(row) => {
            Err(Error::Data(format!("labels need a file of one column, and this has the row {}", excerpt(row))))
        }
        None => Ok(labels),
    }
}
