//! Labelled samples in memory.

use std::path::Path;

use crate::model::MAX_FEATURES;
use crate::{Error, idx};

/// At least one sample. Each has the same number of one-byte features, and a class.
#[derive(Clone, Debug)]
pub struct Dataset {
    features: usize,
    values: Vec<u8>,
    labels: Vec<u8>,
}

impl Dataset {
    /// Takes the samples' features one sample after another.
    pub fn new(features: usize, values: Vec<u8>, labels: Vec<u8>) -> Result<Self, Error> {
        if !(1..=MAX_FEATURES).contains(&features) {
            return Err(Error::Data(format!("a sample has {features} features; it needs from 1 to {MAX_FEATURES}")));
        }
        if values.len() != features * labels.len() {
            return Err(Error::Data(format!(
                "there are {} samples but {} labels",
                values.len() as f64 / features as f64,
                labels.len()
            )));
        }
        if labels.is_empty() {
            return Err(Error::Data("there are no samples".into()));
        }
        Ok(Self { features, values, labels })
    }

    /// Reads a pair of IDX files of unsigned bytes, plain or gzipped.
    pub fn from_idx(samples: &Path, labels: &Path) -> Result<Self, Error> {
        Self::from_arrays((idx::open(samples)?, Some(samples)), (idx::open(labels)?, Some(labels)))
    }

    /// As [`Dataset::from_idx`], given the files' contents.
    pub fn from_idx_bytes(samples: &[u8], labels: &[u8]) -> Result<Self, Error> {
        Self::from_arrays((idx::read(samples)?, None), (idx::read(labels)?, None))
    }

    fn from_arrays(
        (values, samples): (idx::Array, Option<&Path>),
        (classes, labels): (idx::Array, Option<&Path>),
    ) -> Result<Self, Error> {
        let wrong_shape = |path: Option<&Path>, kind, shape: &[usize]| {
            path.into_iter().fold(Error::Idx(format!("its shape {shape:?} is not that of {kind}")), Error::in_file)
        };
        if values.shape.len() < 2 {
            return Err(wrong_shape(samples, "samples; is it the label file?", &values.shape));
        }
        if classes.shape.len() != 1 {
            return Err(wrong_shape(labels, "a list of labels", &classes.shape));
        }
        let features = values.shape[1..].iter().fold(1, |n, &size| size.saturating_mul(n));
        Self::new(features, values.elements, classes.elements)
    }

    pub fn features(&self) -> usize {
        self.features
    }

    /// One more than the largest label.
    pub fn classes(&self) -> usize {
        self.labels.iter().max().map_or(0, |&label| usize::from(label) + 1)
    }

    /// Each sample's features and class, in order.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = (&[u8], usize)> {
        let classes = self.labels.iter().map(|&label| label.into());
        self.values.chunks_exact(self.features).zip(classes)
    }

    /// Removes the last `count` samples and returns them, leaving at least one.
    pub fn hold_out(&mut self, count: usize) -> Result<Self, Error> {
        let total = self.labels.len();
        if count >= total {
            return Err(Error::Setting(format!(
                "cannot hold out {count} of {total} samples: none would be left to train on"
            )));
        }
        let values = self.values.split_off((total - count) * self.features);
        Self::new(self.features, values, self.labels.split_off(total - count))
    }
}
