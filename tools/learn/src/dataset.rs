//! Labelled samples.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::classes::classes;
use crate::{Error, Reading, Samples, Schema, read};

/// Samples, each with a class.
#[derive(Clone, Debug)]
pub struct Dataset {
    samples: Samples,
    labels: Vec<u8>,
    class_names: Vec<String>,
}

impl Dataset {
    /// Classes count from 0.
    pub fn new(samples: Samples, labels: Vec<u8>) -> Result<Dataset, Error> {
        let count = samples.iter().len();
        match count {
            count if count == labels.len() => Ok(Dataset { samples, labels, class_names: Vec::new() }),
            count => Err(Error::Data(format!("there are {count} samples but {} labels", labels.len()))),
        }
    }

    /// Reads CSV whose labels are in the column that `reading` names.
    pub fn read(bytes: &[u8], reading: Reading<'_>) -> Result<Dataset, Error> {
        let (samples, labels) = Samples::with_labels(bytes, reading)?;
        Dataset::named(samples, &labels, reading.schema)
    }

    /// Reads the labels from a file of their own.
    pub fn label(samples: Samples, labels: &[u8], reading: Reading<'_>) -> Result<Dataset, Error> {
        let labels = read::labels(labels, &reading.table, samples.iter().len())?;
        Dataset::named(samples, &labels, reading.schema)
    }

    /// With a label for each, which must be one of the classes of the `schema` if there is one.
    pub fn named(samples: Samples, labels: &[String], schema: Option<&Schema>) -> Result<Dataset, Error> {
        let (classes, class_names) = classes(labels, schema)?;
        Ok(Dataset { class_names, ..Dataset::new(samples, classes)? })
    }

    pub fn unlabelled(&self) -> &Samples {
        &self.samples
    }

    pub fn features(&self) -> usize {
        self.samples.features()
    }

    /// The number of names, or else one more than the largest label.
    pub fn classes(&self) -> usize {
        self.labels.iter().max().map_or(0, |&label| usize::from(label) + 1).max(self.class_names.len())
    }

    /// There are none if the labels are the classes' numbers.
    pub fn class_names(&self) -> &[String] {
        &self.class_names
    }

    /// Each sample's features and class, in order.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = (&[f32], usize)> {
        self.samples.iter().zip(self.labels.iter().map(|&label| label.into()))
    }

    /// At most this many samples, drawn at random and always the same.
    pub(crate) fn some(&self, most: usize) -> Vec<(&[f32], usize)> {
        let mut samples = Vec::from_iter(self.samples());
        samples.partial_shuffle(&mut ChaCha8Rng::seed_from_u64(0), most).0.into()
    }

    /// Removes `count` samples and returns them, leaving at least one. They are drawn at random, since
    /// files are often sorted by class.
    pub fn hold_out(&mut self, count: usize, seed: u64) -> Result<Dataset, Error> {
        let [held, kept] = self.samples.split(count, seed)?.map(|places| Dataset {
            samples: self.samples.select(&places),
            labels: places.iter().map(|&place| self.labels[place]).collect(),
            class_names: self.class_names.clone(),
        });
        *self = kept;
        Ok(held)
    }
}
