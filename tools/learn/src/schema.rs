//! What is public about a model.

use std::collections::HashSet;

use scotopic_protocol::{Header, Kind, file};
use serde::{Deserialize, Serialize};

use crate::input::MAX_FEATURES;
use crate::output::largest;
use crate::{Answer, Error, Input, Output, Task};

pub(crate) const MAX_CLASSES: usize = 1 << 8;

/// What a model takes, and what its classes are called. It holds no weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schema {
    features: usize,
    input: Input,
    /// Empty if the classes have only their numbers.
    classes: Vec<String>,
    /// A network has none: its largest score wins, and no score has a unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    output: Option<Output>,
}

impl Schema {
    /// Takes a name for each class, or none.
    pub fn new(features: usize, input: Input, classes: Vec<String>) -> Result<Schema, Error> {
        let mut seen = HashSet::new();
        let are_distinct =
            classes.iter().all(|name| (1..=256).contains(&name.len()) && seen.insert(name.to_lowercase()));
        if !(1..=MAX_FEATURES).contains(&features) {
            return Err(Error::Model(format!("it has {features} features, and needs from 1 to {MAX_FEATURES}")));
        } else if !are_distinct || classes.len() > MAX_CLASSES {
            return Err(Error::Model(
                "its classes' names must differ by more than case, and have 1 to 256 bytes".into(),
            ));
        }
        input.check(features).map(|()| Schema { features, input, classes, output: None })
    }

    pub fn with_output(self, output: Option<Output>) -> Result<Schema, Error> {
        match output.as_ref().is_none_or(Output::is_sound) {
            true => Ok(Schema { output, ..self }),
            false => Err(Error::Model("its output needs a unit above zero, and finite offsets".into())),
        }
    }

    /// Of the files that hold it. Version 2 adds the ground, and version 3 columns, levels and the output.
    pub(crate) fn version(&self) -> u16 {
        let is_third = self.output.is_some() || !self.input.columns.is_empty() || !self.input.levels.is_empty();
        if is_third { 3 } else { 1 + u16::from(self.input.ground.is_some()) }
    }

    /// The columns of a table of samples.
    pub fn width(&self) -> usize {
        if self.input.columns.is_empty() { self.features } else { self.input.columns.len() }
    }

    pub fn output(&self) -> Option<&Output> {
        self.output.as_ref()
    }

    pub fn task(&self) -> Task {
        self.output.as_ref().map_or(Task::Classes, |output| output.task)
    }

    /// What a sample's scores say.
    pub fn answer(&self, scores: &[i64]) -> Answer {
        let plain = || Answer { class: Some(largest(scores)), ..Answer::default() };
        self.output.as_ref().map_or_else(plain, |output| output.answer(scores))
    }

    pub fn features(&self) -> usize {
        self.features
    }

    pub fn input(&self) -> &Input {
        &self.input
    }

    /// There are none if the classes have only their numbers.
    pub fn class_names(&self) -> &[String] {
        &self.classes
    }

    /// Whether a ciphertext and a class mean the same under both. The ground matters only before encryption.
    pub(crate) fn agrees_with(&self, other: &Schema) -> bool {
        *self == Schema { input: Input { ground: self.input.ground, ..other.input.clone() }, ..other.clone() }
    }

    /// The vector x that is encrypted for a sample.
    pub fn encode(&self, sample: &[f32]) -> Result<Vec<i64>, Error> {
        self.input.admit(self.features, sample).map(|_| self.input.encode(sample).collect())
    }

    /// Reads a features file.
    pub fn from_bytes(bytes: &[u8]) -> Result<(Header<'_>, Schema), Error> {
        let (header, mut body) = file::open(bytes, Kind::Features)?;
        let length = body.count_block("the length of the features' JSON", bytes.len())?;
        let Schema { features, input, classes, output } =
            serde_json::from_slice(body.take(length)?).map_err(|cause| Error::Model(cause.to_string()))?;
        body.finish()?;
        Ok((header, Schema::new(features, input, classes)?.with_output(output)?))
    }

    pub(crate) fn to_bytes(&self, header: Header<'_>) -> Result<Vec<u8>, Error> {
        let json = serde_json::to_vec(self).expect("its numbers are finite");
        Ok(file::write_version(Kind::Features, self.version(), header, &[&file::count_block(json.len()), &json])?)
    }
}
