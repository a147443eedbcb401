//! The integer network, whose scores decryption must reproduce exactly.

use std::sync::OnceLock;

use serde::Serialize;

use crate::bound::{self, interval};
use crate::schema::MAX_CLASSES;
use crate::{Dataset, Error, Input, Schema};

pub(crate) const MAX_HIDDEN: usize = 1 << 12;

/// A quantised network. Its shapes agree, and no score can overflow an `i64`.
#[derive(Clone, Debug)]
pub struct Model {
    schema: Schema,
    projection: Vec<Vec<i64>>,
    diagonals: Vec<Vec<i64>>,
    interval_bound: u64,
    score_bound: OnceLock<u64>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Model) -> bool {
        (&self.schema, &self.projection, &self.diagonals) == (&other.schema, &other.projection, &other.diagonals)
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
        let schema = Schema::new(coordinates.saturating_sub(1), input, Vec::new())?;
        let Some(interval_bound) = interval::bound(schema.input(), &projection, &diagonals) else {
            return refuse("its scores could exceed 63 bits; use smaller bounds".into());
        };
        Ok(Self { schema, projection, diagonals, interval_bound, score_bound: OnceLock::new() })
    }

    /// Takes a name for each class, or none.
    pub fn with_class_names(self, names: Vec<String>) -> Result<Self, Error> {
        if ![0, self.diagonals.len(), self.diagonals.len().max(2)].contains(&names.len()) {
            return Err(Error::Model(format!("it has {} classes, and {} names", self.diagonals.len(), names.len())));
        }
        Ok(Self { schema: Schema::new(self.schema.features(), self.input().clone(), names)?, ..self })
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
        let squares: Vec<i64> = self.hidden(sample)?.iter().map(|unit| unit * unit).collect();
        Ok(self.diagonals.iter().map(|row| dot(row, &squares)).collect())
    }

    /// The class that `scores` choose: the first with the highest score. A single score chooses class 1 if it is
    /// above zero, and otherwise class 0.
    pub fn prediction<T: PartialOrd + Default>(scores: &[T]) -> usize {
        if let [only] = scores {
            return usize::from(*only > T::default());
        }
        (0..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
    }

    pub fn evaluate(&self, data: &Dataset) -> Result<Evaluation, Error> {
        let classes = self.diagonals.len().max(2);
        if data.classes() > classes {
            return Err(Error::Data(format!(
                "the model has {classes} classes, and the data has the label {}",
                data.classes() - 1
            )));
        }
        let (mut correct, mut total, mut largest_score) = (0, 0u128, 0);
        for (sample, class) in data.samples() {
            let scores = self.scores(sample)?;
            correct += usize::from(Self::prediction(&scores) == class);
            for size in scores.iter().map(|score| score.unsigned_abs()) {
                total += u128::from(size);
                largest_score = largest_score.max(size);
            }
        }
        let samples = data.samples().len();
        let mean_score = total as f64 / (samples * self.diagonals.len()) as f64;
        Ok(Evaluation { samples, correct, mean_score, largest_score })
    }
}

pub(crate) fn dot(left: &[i64], right: &[i64]) -> i64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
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
