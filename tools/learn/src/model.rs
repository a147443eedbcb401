//! The integer model, whose scores decryption must reproduce exactly.

use std::sync::OnceLock;

use serde::Serialize;

use crate::bound::{self, interval};
use crate::form::dot;
use crate::schema::MAX_CLASSES;
use crate::{Dataset, Error, Form, Input, Schema, Task, form, output};

pub(crate) const MAX_HIDDEN: usize = 1 << 12;

/// A quantised network, or a form for each score. Its shapes agree, and no score can overflow an `i64`.
#[derive(Clone, Debug)]
pub struct Model {
    schema: Schema,
    /// A network has none. Linear ones also have layers, and the others none.
    forms: Vec<Form>,
    projection: Vec<Vec<i64>>,
    diagonals: Vec<Vec<i64>>,
    interval_bound: u64,
    score_bound: OnceLock<u64>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Model) -> bool {
        (&self.schema, &self.forms) == (&other.schema, &other.forms)
            && (&self.projection, &self.diagonals) == (&other.projection, &other.diagonals)
    }
}

/// How a model does on a data set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    pub samples: usize,
    pub correct: usize,
    /// The mean magnitude of a score, over all samples and classes. A decryption's search for the
    /// discrete logarithm is proportional to it.
    pub mean_score: f64,
    pub largest_score: u64,
}

impl Model {
    /// `projection` has a row for each hidden unit, and `diagonals` one for each class.
    pub fn new(input: Input, projection: Vec<Vec<i64>>, diagonals: Vec<Vec<i64>>) -> Result<Self, Error> {
        let refuse = |cause: String| Err(Error::Model(cause));

        let coordinates = projection.first().map_or(0, Vec::len);
        for (what, count, limit) in
            [("hidden units", projection.len(), MAX_HIDDEN), ("classes", diagonals.len(), MAX_CLASSES)]
        {
            if !(1..=limit).contains(&count) {
                return refuse(format!("it has {count} {what}, and needs from 1 to {limit}"));
            }
        }
        for (name, rows, width) in
            [("projection", &projection, coordinates), ("diagonals", &diagonals, projection.len())]
        {
            if let Some(row) = rows.iter().position(|row| row.len() != width) {
                let found = rows[row].len();
                return refuse(format!("row {row} of the {name} has {found} weights, not {width}"));
            }
        }
        if !input.levels.is_empty() {
            return refuse("a network's features cannot have levels of their own".into());
        }
        let schema = Schema::new(coordinates.saturating_sub(1), input, Vec::new())?;
        let Some(interval_bound) = interval::bound(schema.input(), &projection, &diagonals) else {
            return refuse("its scores could exceed 63 bits; use smaller bounds".into());
        };
        Ok(Self { schema, forms: Vec::new(), projection, diagonals, interval_bound, score_bound: OnceLock::new() })
    }

    /// The forms are all linear, or none is.
    pub fn of_forms(schema: Schema, forms: Vec<Form>) -> Result<Self, Error> {
        let (ends, count, classes) =
            (schema.input().ends(schema.features()), forms.len(), schema.task().classes(forms.len()));
        let refuse = |cause: &str| Err(Error::Model(cause.into()));
        let offsets = schema.output().map_or(0, |output| output.offsets.len());
        if !(1..=MAX_CLASSES).contains(&count) {
            return refuse(&format!("it has {count} scores, and needs from 1 to {MAX_CLASSES}"));
        } else if !forms.iter().all(|form| form.is_sound(ends.len()) && form.is_linear() == forms[0].is_linear()) {
            return refuse("each form needs the same rows, from the diagonal on, of weights within 2^30");
        } else if forms.iter().any(|form| form.magnitude(&ends) >> 62 > 0) {
            return refuse("its scores could exceed 62 bits");
        } else if ![0, classes].contains(&schema.class_names().len())
            || offsets != if classes == 0 { count } else { 0 }
            || schema.task() == Task::Votes && classes * (classes - 1) != 2 * count
        {
            return refuse("its classes, its offsets and its scores do not fit together");
        }
        let [projection, diagonals] = if forms[0].is_linear() { form::layers(&forms) } else { Default::default() };
        let bound = forms.iter().map(|form| form.bound(&ends) as u64).fold(0, u64::max);
        Ok(Self { schema, forms, projection, diagonals, interval_bound: bound, score_bound: bound.into() })
    }

    /// A network has none.
    pub fn forms(&self) -> &[Form] {
        &self.forms
    }

    /// How many scores it gives.
    pub fn outputs(&self) -> usize {
        self.forms.len().max(self.diagonals.len())
    }

    /// Takes a name for each class, or none.
    pub fn with_class_names(self, names: Vec<String>) -> Result<Self, Error> {
        if ![0, self.diagonals.len(), self.schema.task().classes(self.outputs())].contains(&names.len()) {
            return Err(Error::Model(format!("it has {} classes, and {} names", self.diagonals.len(), names.len())));
        }
        let schema = Schema::new(self.schema.features(), self.input().clone(), names)?;
        Ok(Self { schema: schema.with_output(self.schema.output().cloned())?, ..self })
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn input(&self) -> &Input {
        self.schema.input()
    }

    /// P: for each hidden unit, its weight for the bias and for each feature.
    pub fn projection(&self) -> &[Vec<i64>] {
        &self.projection
    }

    /// D: for each class, its weight for the square of each hidden unit.
    pub fn diagonals(&self) -> &[Vec<i64>] {
        &self.diagonals
    }

    /// No sample at all gives a score of greater magnitude. The first call proves that from the weights. A model that
    /// is too large for an appliance gets only the bound of interval arithmetic.
    pub fn score_bound(&self) -> u64 {
        *self.score_bound.get_or_init(|| match self.excess() {
            None => bound::certified(self.input(), &self.projection, &self.diagonals),
            Some(_) => self.interval_bound,
        })
    }

    /// At least [`Model::score_bound`], and known at once.
    pub(crate) fn interval_bound(&self) -> u64 {
        self.interval_bound
    }

    /// P x: the vector that a projected ciphertext hides.
    pub fn hidden(&self, sample: &[f32]) -> Result<Vec<i64>, Error> {
        let x = self.schema.encode(sample)?;
        Ok(self.projection.iter().map(|row| dot(row, &x)).collect())
    }

    /// Each class's score, computed in the clear.
    pub fn scores(&self, sample: &[f32]) -> Result<Vec<i64>, Error> {
        if !self.forms.is_empty() {
            return self.schema.encode(sample).map(|x| self.forms.iter().map(|form| form.score(&x)).collect());
        }
        let squares: Vec<i64> = self.hidden(sample)?.iter().map(|unit| unit * unit).collect();
        Ok(self.diagonals.iter().map(|row| dot(row, &squares)).collect())
    }

    /// The class that `scores` choose: the first with the highest score. A single score chooses class 1 if it is
    /// above zero, and otherwise class 0.
    pub fn prediction<T: PartialOrd + Default>(scores: &[T]) -> usize {
        output::largest(scores)
    }

    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation, Error> {
        let classes = self.schema.task().classes(self.outputs());
        if data.classes() > classes {
            return Err(Error::Data(format!(
                "the model has {classes} classes, and the data has the label {}",
                data.classes() - 1
            )));
        }
        let (mut correct, mut total, mut largest_score) = (0, 0u128, 0);
        for (sample, class) in data.samples() {
            let scores = self.scores(sample)?;
            correct += usize::from(self.schema.answer(&scores).class == Some(class));
            for size in scores.iter().map(|score| score.unsigned_abs()) {
                total += u128::from(size);
                largest_score = largest_score.max(size);
            }
        }
        let samples = data.samples().len();
        let mean_score = total as f64 / (samples * self.outputs()) as f64;
        Ok(Evaluation { samples, correct, mean_score, largest_score })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input() -> Input {
        Input::bytes(3, 3)
    }

    #[test]
    fn scores_follow_the_formula() {
        let projection = vec![vec![1, 2, -1], vec![0, -3, 1]];
        let model = Model::new(input(), projection, vec![vec![2, -1], vec![0, 5]]).unwrap();
        assert_eq!(model.schema().encode(&[255.0, 64.0]).unwrap(), [3, 3, 1]);
        assert_eq!(model.schema().encode(&[191.0, 63.0]).unwrap(), [3, 2, 0]);
        assert_eq!(model.hidden(&[255.0, 64.0]).unwrap(), [8, -8]);
        assert_eq!(model.scores(&[255.0, 64.0]).unwrap(), [64, 320]);
        assert!(model.scores(&[0.0]).unwrap_err().to_string().contains("takes 2 features"));
    }

    #[test]
    fn refuses_ragged_empty_and_overflowing_weights() {
        for (projection, diagonals, cause) in [
            (vec![vec![1, 1], vec![1]], vec![vec![1, 1]], "row 1 of the projection"),
            (vec![vec![1, 1]], vec![vec![1, 1]], "row 0 of the diagonals"),
            (vec![], vec![vec![1]], "0 hidden units"),
            (vec![vec![1, 1]], vec![], "0 classes"),
            (vec![vec![1, 1 << 31]], vec![vec![0]], "63 bits"),
            (vec![vec![1, 1]], vec![vec![i64::MIN]], "63 bits"),
        ] {
            let message = Model::new(input(), projection, diagonals).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
