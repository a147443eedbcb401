//! Samples in memory.

use crate::input::{MAX_FEATURES, is_byte};
use crate::read::{self, Array, Table, Wanted};
use crate::{Error, Schema};

/// How to read a file of samples.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reading<'a> {
    /// The model that they are for. It picks columns by name, and gives a picture its size.
    pub schema: Option<&'a Schema>,
    /// A column of CSV that is no feature: its name, `first`, `last`, or its number from 1.
    pub label_column: Option<&'a str>,
    /// Swaps a picture's black and white.
    pub invert: bool,
}

/// At least one sample, each with the same number of features.
#[derive(Clone, Debug)]
pub struct Samples {
    features: usize,
    values: Vec<f32>,
    names: Vec<String>,
    notes: Vec<String>,
}

impl Samples {
    /// Takes the features one sample after another.
    pub fn new(features: usize, values: Vec<f32>) -> Result<Samples, Error> {
        let fault = if !(1..=MAX_FEATURES).contains(&features) {
            format!("a sample has {features} features; it needs from 1 to {MAX_FEATURES}")
        } else if values.is_empty() || !values.len().is_multiple_of(features) {
            "there are no samples, or the last is not whole".into()
        } else if !values.iter().all(|value| value.is_finite()) {
            "a value is not a finite number".into()
        } else {
            return Ok(Samples { features, values, names: Vec::new(), notes: Vec::new() });
        };
        Err(Error::Data(fault))
    }

    /// Reads IDX, .npy, CSV or JSON, or with a schema also PNG or JPEG.
    pub fn read(bytes: &[u8], reading: Reading<'_>) -> Result<Samples, Error> {
        Samples::with_labels(bytes, reading).map(|(samples, _)| samples)
    }

    pub(crate) fn with_labels(bytes: &[u8], reading: Reading<'_>) -> Result<(Samples, Vec<String>), Error> {
        let Reading { schema, label_column, invert } = reading;
        let (names, expected) = (schema.map_or(&[][..], |schema| &schema.input().names), schema.map(Schema::features));
        let Table { array: Array { shape, values }, names, labels, note } =
            read::table(bytes, Wanted { label_column, names, features: expected, invert })?;
        let in_a_row = shape.iter().skip(1).fold(1, |count: usize, &size| count.saturating_mul(size));
        let features = match (expected, &shape[..]) {
            // One sample may come as a list, a column or a square.
            (Some(features), [_] | [_, 1]) if values.len() == features => features,
            (Some(features), [rows, columns]) if values.len() == features && rows == columns => features,
            (None, [] | [_]) => {
                return Err(Error::Data(format!("its shape {shape:?} is not that of samples; is it the label file?")));
            }
            (Some(features), _) if in_a_row == features + 1 && label_column.is_none() => {
                let fault = format!(
                    "the model takes {features} features, and the data has {in_a_row}; if one is the label, name that column"
                );
                return Err(Error::Data(fault));
            }
            _ => in_a_row,
        };
        let mut samples = Samples { names, notes: note.into_iter().collect(), ..Samples::new(features, values)? };
        if let Some(schema) = schema {
            let admit = |(sample, number)| {
                schema
                    .input()
                    .admit(schema.features(), sample)
                    .map_err(|error| Error::Data(format!("sample {number}: {error}")))
            };
            let outside = samples.iter().zip(1..).map(admit).sum::<Result<usize, Error>>()?;
            let total = samples.values.len();
            samples.notes.extend((outside > 0).then(|| {
                format!("{outside} of {total} values lie outside the model's ranges, and count as their ends")
            }));
        }
        Ok((samples, labels))
    }

    pub fn features(&self) -> usize {
        self.features
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks_exact(self.features)
    }

    /// From the header of CSV; otherwise there are none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What was changed to make the file fit the model, for the user to hear of.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether they look like pixels: whole numbers from 0 to 255, some of them 255.
    pub(crate) fn are_bytes(&self) -> bool {
        self.values.iter().all(|&value| is_byte(value)) && self.values.contains(&255.0)
    }

    /// The samples at these places.
    pub(crate) fn select(&self, places: &[usize]) -> Samples {
        let values = places.iter().flat_map(|place| &self.values[place * self.features..][..self.features]);
        Samples {
            features: self.features,
            values: values.copied().collect(),
            names: self.names.clone(),
            notes: Vec::new(),
        }
    }
}
