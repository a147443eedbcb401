//! A table's cells, on their way to being features.

use std::collections::BTreeMap;

use scotopic_text::{excerpt, folded, is_missing};

use crate::column::MAX_CATEGORIES;
use crate::read::MAX_VALUES;
use crate::{Column, Error};

/// Unless a column is named as categorical, more different words than this are names or remarks.
const LIKELY_CATEGORIES: usize = 64;

/// At least one column.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    pub width: usize,
    /// Row by row. NaN is a missing value.
    pub values: Vec<f32>,
    /// For a column of words, those whose places its values are.
    pub words: BTreeMap<usize, Vec<String>>,
    /// One for each column, or none.
    pub names: Vec<String>,
}

impl Cells {
    fn column(&self, column: usize) -> impl Iterator<Item = f32> {
        self.values.iter().skip(column).step_by(self.width).copied()
    }

    fn name(&self, column: usize) -> String {
        self.names.get(column).map_or_else(|| format!("column {}", column + 1), |name| excerpt(name))
    }

    /// Whether each cell is a feature as it stands.
    pub(crate) fn are_plain(&self) -> bool {
        self.words.is_empty() && !self.values.iter().any(|value| value.is_nan())
    }

    /// Columns for training on them. Those that tell nothing are dropped, and `notes` hears what was assumed.
    pub(crate) fn fit(&mut self, categorical: &[String], notes: &mut Vec<String>) -> Result<Vec<Column>, Error> {
        let (rows, mut noted) = (self.values.len() / self.width, [Vec::new(), Vec::new(), Vec::new()]);
        let asked = scotopic_text::positions(categorical, &self.names, "is said to be categorical");
        let (asked, mut columns) = (if categorical.is_empty() { Vec::new() } else { asked? }, Vec::new());
        for index in 0..self.width {
            let column = match self.words.get(&index) {
                Some(words) => {
                    let spelled = words.iter().map(|word| if is_missing(word) { "" } else { word });
                    let values = BTreeMap::from_iter(spelled.rev().map(|word| (folded(word), word.to_owned())));
                    let most = if asked.contains(&index) { MAX_CATEGORIES } else { LIKELY_CATEGORIES.min(rows / 2) };
                    if asked.contains(&index) && values.len() > most {
                        return Err(Error::Data(format!("{} has more than {most} categories", self.name(index))));
                    }
                    let is_telling = (2..=most).contains(&values.len());
                    is_telling.then(|| Column::Category {
                        values: values.into_values().collect(),
                        fill: None,
                        takes_others: false,
                    })
                }
                None if !self.column(index).any(f32::is_nan) => Some(Column::PLAIN),
                None => {
                    let mut present = Vec::from_iter(self.column(index).filter(|value| !value.is_nan()));
                    present.sort_by(f32::total_cmp);
                    present.get(present.len() / 2).map(|&median| Column::Number { fill: Some(median), flagged: true })
                }
            };
            match &column {
                None => noted[0].push(self.name(index)),
                Some(Column::Category { .. }) => noted[1].push(self.name(index)),
                Some(own) => noted[2].extend((*own != Column::PLAIN).then(|| self.name(index))),
            }
            columns.push(column.unwrap_or(Column::Unused));
        }
        for (what, names) in
            ["left out", "categories", "missing values count as the median, with a flag"].iter().zip(noted)
        {
            let more = if names.len() > 8 { format!(" and {} more", names.len() - 8) } else { String::new() };
            notes.extend(
                (!names.is_empty()).then(|| format!("{what}: {}{more}", names[..names.len().min(8)].join(", "))),
            );
        }
        // Later files need not have a column that is found by its name.
        if !self.names.is_empty() && columns.iter().any(|column| *column != Column::Unused) {
            self.keep(&Vec::from_iter((0..self.width).filter(|&index| columns[index] != Column::Unused)));
            columns.retain(|column| *column != Column::Unused);
        }
        Ok(columns)
    }

    fn keep(&mut self, kept: &[usize]) {
        self.values = self.values.chunks(self.width).flat_map(|row| kept.iter().map(|&index| row[index])).collect();
        self.words = kept.iter().enumerate().filter_map(|(new, old)| Some((new, self.words.remove(old)?))).collect();
        (self.names, self.width) = (kept.iter().map(|&index| self.names[index].clone()).collect(), kept.len());
    }

    /// The features of each row in turn.
    pub(crate) fn expand(&self, columns: &[Column]) -> Result<Vec<f32>, Error> {
        let count = columns.iter().map(Column::features).sum::<usize>() * (self.values.len() / self.width);
        if count > MAX_VALUES {
            return Err(Error::Data(format!("with its categories it exceeds the limit of {MAX_VALUES} values")));
        }
        let (mut features, mut known) = (Vec::with_capacity(count), BTreeMap::new());
        for (index, &value) in self.values.iter().enumerate() {
            let (place, column) = (index % self.width, &columns[index % self.width]);
            let value = match (column, self.words.get(&place)) {
                (Column::Number { .. }, None) if !value.is_nan() => Ok(value),
                (Column::Unused, _) => Ok(0.0),
                (_, words) => known
                    .entry((place, value.to_bits()))
                    .or_insert_with(|| {
                        column.read(words.and_then(|words| words.get(value as usize)).unwrap_or(&value.to_string()))
                    })
                    .clone(),
            };
            let at = |fault| Error::Data(format!("sample {}, {}: {fault}", index / self.width + 1, self.name(place)));
            column.extend(&mut features, value.map_err(at)?);
        }
        Ok(features)
    }
}
