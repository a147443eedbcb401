//! What a model's integer scores mean.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// The largest score's class wins, or a single score's sign decides.
    Classes,
    /// A score for each pair of classes, in order. It votes for the first of them if it is above zero.
    Votes,
    /// The scores are the answer.
    Values,
}

/// From real scores to probabilities. For a single score, both are the logistic function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    Softmax,
    /// Of each score alone, and then scaled to sum to one.
    Logistic,
}

/// What the classes' names were, before they were text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Labels {
    #[default]
    Text,
    Integer,
    Float,
    Boolean,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    pub task: Task,
    /// A real score is the integer times this, plus any offset.
    #[serde(default)]
    pub unit: f64,
    /// For values, one for each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offsets: Vec<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Link>,
    #[serde(default)]
    pub labels: Labels,
}

/// What scores say of a sample.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Answer {
    /// A regression has none.
    pub class: Option<usize>,
    /// The scores in the units of the original model, if those are known.
    pub values: Vec<f64>,
    /// Of each class, if the model has them.
    pub probabilities: Vec<f64>,
}

/// The first with the highest score. A single score chooses class 1 if it is above zero, and otherwise class 0.
pub(crate) fn largest<T: PartialOrd + Default>(scores: &[T]) -> usize {
    if let [only] = scores {
        return usize::from(*only > T::default());
    }
    (0..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
}

impl Task {
    /// That so many scores choose between.
    pub(crate) fn classes(self, scores: usize) -> usize {
        match self {
            Task::Classes => scores.max(2),
            Task::Votes => (2 * scores).isqrt() + 1,
            Task::Values => 0,
        }
    }

    pub(crate) fn class(self, scores: &[f64]) -> Option<usize> {
        let count = self.classes(scores.len());
        match self {
            Task::Classes => Some(largest(scores)),
            Task::Votes => {
                let mut votes = vec![0; count];
                let pairs = (0..count).flat_map(|first| (first + 1..count).map(move |second| [second, first]));
                pairs.zip(scores).for_each(|(pair, &score)| votes[pair[usize::from(score > 0.0)]] += 1);
                Some(largest(&votes))
            }
            Task::Values => None,
        }
    }
}

impl Output {
    pub(crate) fn is_sound(&self) -> bool {
        self.unit > 0.0 && self.offsets.iter().chain([&self.unit]).all(|value| value.is_finite())
    }

    pub(crate) fn answer(&self, scores: &[i64]) -> Answer {
        let real = |(index, &score): (usize, &i64)| score as f64 * self.unit + self.offsets.get(index).unwrap_or(&0.0);
        let values = Vec::from_iter(scores.iter().enumerate().map(real));
        let logarithms = match (self.link, &values[..]) {
            (None, _) => Vec::new(),
            (_, &[only]) => vec![0.0, only],
            (Some(Link::Softmax), _) => values.clone(),
            (Some(Link::Logistic), _) => {
                values.iter().map(|value| value.min(0.0) - (-value.abs()).exp().ln_1p()).collect()
            }
        };
        let most = logarithms.iter().copied().fold(f64::MIN, f64::max);
        let total = logarithms.iter().map(|own| (own - most).exp()).sum::<f64>();
        let probabilities = logarithms.iter().map(|own| (own - most).exp() / total).collect();
        Answer { class: self.task.class(&values), values, probabilities }
    }
}

#[test]
fn votes_can_overrule_the_largest_score_and_no_probability_overflows() {
    assert_eq!(Task::Votes.class(&[-9.0, 1.0, -0.5]), Some(0));
    assert_eq!(Task::Votes.class(&[9.0, -1.0, -0.5]), Some(2));
    let output =
        |link| Output { task: Task::Classes, unit: 2.0, offsets: vec![], link: Some(link), labels: Labels::Text };
    assert_eq!(output(Link::Softmax).answer(&[0]).probabilities, [0.5, 0.5]);
    assert_eq!(output(Link::Softmax).answer(&[900, 0, 900]).probabilities, [0.5, 0.0, 0.5]);
    assert_eq!(output(Link::Logistic).answer(&[900, -900, 800]).probabilities, [0.5, 0.0, 0.5]);
}
