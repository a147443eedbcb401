//! Samples in memory.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use scotopic_text::{Options, excerpt};

use crate::input::MAX_FEATURES;
use crate::read::{self, Array, Mixed, Origin};
use crate::{Cells, Column, Error, Ground, Schema};

/// Fewer bytes than these are a table's row, and no picture.
pub(crate) const MIN_PIXELS: usize = 64;
pub(crate) const MNIST_SIDE: usize = 28;

/// How to read a file of samples.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Reading<'a> {
    /// The model that they are for. It picks columns by name, and gives a picture its size.
    pub schema: Option<&'a Schema>,
    /// A column of CSV that is no feature: its name, `first`, `last`, or its number from 1.
    pub label_column: Option<&'a str>,
    /// Without a schema, the names of columns whose numbers are categories.
    pub categorical: &'a [String],
    /// The rest of how to read CSV.
    pub table: Options<'a>,
    /// Swaps black and white. Without it or `keep_ground`, they are swapped where the model's ground calls for that.
    pub invert: bool,
    pub keep_ground: bool,
}

/// At least one sample, each with the same number of features.
#[derive(Clone, Debug)]
pub struct Samples {
    features: usize,
    values: Vec<f32>,
    /// What gave the features, unless each column was one.
    columns: Vec<Column>,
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
            return Ok(Samples { features, values, columns: Vec::new(), names: Vec::new(), notes: Vec::new() });
        };
        Err(Error::Data(fault))
    }

    /// Reads IDX, .npy, CSV or JSON, or with a schema also PNG or JPEG.
    pub fn read(bytes: &[u8], reading: Reading<'_>) -> Result<Samples, Error> {
        Samples::with_labels(bytes, reading).map(|(samples, _)| samples)
    }

    pub(crate) fn with_labels(bytes: &[u8], reading: Reading<'_>) -> Result<(Samples, Vec<String>), Error> {
        let Reading { schema, label_column, table, .. } = reading;
        let names = schema.map_or(&[][..], |schema| &schema.input().names);
        let options = Options { label: label_column, names, names_from: "the model was trained on", ..table };
        let mixed = schema.map_or(Mixed::Unknown(reading.categorical), |schema| Mixed::Known(&schema.input().columns));
        let mut array =
            read::array(bytes, &options, mixed, schema.map(|schema| (schema.features(), schema.input().ground)))?;
        let labels = std::mem::take(&mut array.labels);
        let samples = Samples::from_array(array, reading)?;
        let is_csv = label_column.is_some() || !samples.names.is_empty();
        if schema.is_none() && is_csv && table.columns.is_empty() {
            samples.check_no_counter()?;
        }
        Ok((samples, labels))
    }

    /// Files are often sorted by class, so a network would learn the rows' numbers.
    fn check_no_counter(&self) -> Result<(), Error> {
        let counts = |&feature: &usize| {
            let steps = self.iter().zip(self.iter().skip(1)).map(|(before, after)| after[feature] - before[feature]);
            self.iter().len() >= 10 && self.features > 1 && steps.into_iter().all(|step| step == 1.0)
        };
        let Some(feature) = (0..self.features).find(counts) else { return Ok(()) };
        let name = Column::owner(&self.columns, feature);
        let name = self.names.get(name).map_or(format!("feature {}", feature + 1), |name| excerpt(name));
        Err(Error::Data(format!(
            "{name} counts the rows, as an index does; --ignore-columns leaves it out, and --columns takes it"
        )))
    }

    /// Of a table whose columns give features as these say.
    pub fn from_columns(cells: Cells, columns: Vec<Column>) -> Result<Samples, Error> {
        if cells.width != columns.len() || cells.width == 0 {
            return Err(Error::Data(format!(
                "the model takes {} features, and the data has {}",
                columns.len(),
                cells.width
            )));
        }
        let samples = Samples::new(columns.iter().map(Column::features).sum(), cells.expand(&columns)?)?;
        let columns = if columns.iter().all(|column| *column == Column::PLAIN) { Vec::new() } else { columns };
        Ok(Samples { columns, names: cells.names, ..samples })
    }

    /// Treated as those of a file are. Booleans are black and white to a model of bytes.
    pub fn from_cells(cells: Cells, are_booleans: bool, reading: Reading<'_>) -> Result<Samples, Error> {
        let Cells { width, values, words, names } = cells;
        let (shape, origin) =
            (vec![values.len() / width.max(1), width], if are_booleans { Origin::Booleans } else { Origin::Numbers });
        Samples::from_array(Array { origin, words, names, ..Array::new(shape, values) }, reading)
    }

    fn from_array(array: Array, reading: Reading<'_>) -> Result<Samples, Error> {
        let Array { shape, values, origin, words, names, mut notes, .. } = array;
        let expected = reading.schema.map(Schema::width);
        let in_a_row = shape.iter().skip(1).fold(1, |count: usize, &size| count.saturating_mul(size));
        let features = match (expected, &shape[..]) {
            // One sample may come as a list, a column or a square.
            (Some(features), [_] | [_, 1]) if values.len() == features => features,
            (Some(features), [rows, columns]) if values.len() == features && rows == columns => features,
            (None, [] | [_]) => {
                return Err(Error::Data(format!("its shape {shape:?} is not that of samples; is it the label file?")));
            }
            (Some(features), _) if in_a_row != features => {
                let advice =
                    if in_a_row == features + 1 { "; if one is the label, --label-column names it" } else { "" };
                let fault = format!("the model takes {features} features, and the data has {in_a_row}{advice}");
                return Err(Error::Data(fault));
            }
            _ => in_a_row,
        };
        let names = if names.len() == features { names } else { Vec::new() };
        let mut cells = Cells { width: features, values, words, names };
        let is_plain = cells.are_plain() && reading.categorical.is_empty() || cells.values.is_empty();
        let mut columns = match reading.schema.map(|schema| &schema.input().columns) {
            Some(columns) if !columns.is_empty() => columns.clone(),
            _ if is_plain => Vec::new(),
            Some(_) => vec![Column::PLAIN; features],
            None => cells.fit(reading.categorical, &mut notes)?,
        };
        let samples = match columns.is_empty() {
            true => Samples::new(features, std::mem::take(&mut cells.values)),
            false => Samples::new(columns.iter().map(Column::features).sum(), cells.expand(&columns)?),
        };
        if columns.iter().all(|column| *column == Column::PLAIN) {
            columns.clear();
        }
        let mut samples = Samples { columns, names: cells.names, notes, ..samples? };
        if let Some(schema) = reading.schema {
            samples.fit(schema, origin, reading)?;
        }
        Ok(samples)
    }

    /// Refuses samples that the model cannot be for, and makes pictures look like those that it knows.
    fn fit(&mut self, schema: &Schema, origin: Origin, reading: Reading<'_>) -> Result<(), Error> {
        let (input, is_picture) = (schema.input(), origin == Origin::Picture);
        let takes_bytes = input.ranges.is_empty();
        if reading.invert && !is_picture && !takes_bytes {
            return Err(Error::Data("only a picture can be inverted".into()));
        }
        let (mut outside, mut swapped, mut stretched) = (0, 0, false);
        for (sample, number) in self.values.chunks_exact_mut(self.features).zip(1..) {
            let refuse = |fault: &dyn std::fmt::Display| Error::Data(format!("sample {number}: {fault}"));
            if origin == Origin::Booleans && takes_bytes {
                sample.iter_mut().for_each(|value| *value *= 255.0);
            }
            let is_faint = sample.len() >= MIN_PIXELS && sample.iter().copied().fold(0.0, f32::max) == 1.0;
            if takes_bytes && is_faint && input.bound < u8::MAX {
                return Err(refuse(&"the model takes whole numbers from 0 to 255, and these end at 1; scale them"));
            }
            let is_free = !reading.invert && !reading.keep_ground;
            // So many bytes are most likely MNIST's.
            let may_be_mnist = takes_bytes && input.ground.is_none() && sample.len() == MNIST_SIDE.pow(2);
            if is_free && is_picture && may_be_mnist && Ground::Dark.opposes(sample) {
                let fault = "it is dark on light, and the model does not say which it takes; give --invert if it was \
                    trained on light on dark, as MNIST is, or else --no-invert";
                return Err(refuse(&fault));
            }
            let opposes = is_free && input.ground.is_some_and(|ground| ground.opposes(sample));
            if opposes || reading.invert {
                sample.iter_mut().for_each(|level| *level = 255.0 - *level);
            }
            swapped += usize::from(opposes);
            stretched |= is_picture && input.ground.is_some_and(|ground| ground.stretch(sample));
            outside += input.admit(schema.features(), sample).map_err(|error| refuse(&error))?;
        }
        let (total, count) = (self.values.len(), self.iter().len());
        let which = if count > 1 { format!(" in {swapped} of {count} samples") } else { String::new() };
        let notes = [
            (swapped > 0, format!("swapped black and white{which}, to suit the model")),
            (stretched, "raised the contrast".into()),
            (
                outside > 0,
                format!("{outside} of {total} values lie outside the model's ranges, and count as their ends"),
            ),
        ];
        self.notes.extend(notes.into_iter().filter_map(|(is_due, note)| is_due.then_some(note)));
        Ok(())
    }

    pub fn features(&self) -> usize {
        self.features
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.values.chunks_exact(self.features)
    }

    pub(crate) fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Of the columns, from the header of CSV; otherwise there are none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What was left out of the file, or changed to fit the model, for the user to hear of.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The places of `count` random samples, and of the rest.
    pub(crate) fn split(&self, count: usize, seed: u64) -> Result<[Vec<usize>; 2], Error> {
        let total = self.iter().len();
        if count >= total || count == 0 {
            return Err(Error::Setting(format!(
                "cannot hold out {count} of {total} samples: none would be left on one side"
            )));
        }
        let mut places: Vec<_> = (0..total).collect();
        places.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        Ok(<[_; 2]>::from(places.split_at(count)).map(Vec::from))
    }

    /// The samples at these places.
    pub(crate) fn select(&self, places: &[usize]) -> Samples {
        let values = places.iter().flat_map(|place| &self.values[place * self.features..][..self.features]);
        Samples {
            features: self.features,
            values: values.copied().collect(),
            columns: self.columns.clone(),
            names: self.names.clone(),
            notes: Vec::new(),
        }
    }
}
