//! The ranges over which features are quantised, from the data.

use crate::input::is_byte;
use crate::samples::MIN_PIXELS;
use crate::{Ground, Input, Samples};

const LEVELS: usize = 32;
const MOST_VALUES: usize = 4096;
/// The shares of the values that a range may leave out at either end.
const TAILS: [f32; 6] = [0.0, 0.01, 0.05, 0.1, 0.2, 0.33];

impl Input {
    /// For data like these. Unless they are pixels, each feature has `range` or else its own.
    pub(crate) fn fitting(samples: &Samples, bound: u8, range: Option<[f32; 2]>) -> Input {
        let ranges = match range {
            Some(range) => vec![range; samples.features()],
            None if samples.are_pixels() => Vec::new(),
            None => full(samples),
        };
        Input { ranges, ..Input::bytes(bound, bound) }.described_by(samples)
    }

    /// With the samples' columns, with their names unless it has some, and with their ground if it takes them as pixels.
    pub fn described_by(self, samples: &Samples) -> Input {
        Input {
            ground: (self.ranges.is_empty() && samples.are_pixels()).then(|| Ground::of_all(samples.iter())),
            names: if self.names.is_empty() { samples.names().into() } else { self.names },
            columns: samples.columns().into(),
            ..self
        }
    }
}

impl Samples {
    /// Whether they look like pixels: many bytes, most of which go from dark to light. A table's columns each have
    /// a scale of their own.
    pub(crate) fn are_pixels(&self) -> bool {
        let spans = || full(self).into_iter().map(|[low, high]| high - low).filter(|&span| span > 0.0);
        self.features() >= MIN_PIXELS
            && self.columns().is_empty()
            && self.iter().flatten().all(|&value| is_byte(value))
            && 4 * spans().filter(|&span| span >= 128.0).count() > 3 * spans().count()
    }
}

/// From each feature's least value to its greatest.
pub(crate) fn full(samples: &Samples) -> Vec<[f32; 2]> {
    let mut ranges = vec![[f32::MAX, f32::MIN]; samples.features()];
    for sample in samples.iter() {
        ranges
            .iter_mut()
            .zip(sample)
            .for_each(|([low, high], &value)| (*low, *high) = (low.min(value), high.max(value)));
    }
    ranges
}

/// How many bits the levels keep of the values.
fn entropy(values: &[f32], [low, high]: [f32; 2]) -> f32 {
    let mut counts = [0.0; LEVELS];
    for value in values {
        counts[(((value - low) / (high - low)).clamp(0.0, 1.0) * (LEVELS - 1) as f32).round() as usize] += 1.0;
    }
    let shares = counts.into_iter().filter(|&count| count > 0.0).map(|count: f32| count / values.len() as f32);
    shares.map(|share| -share * share.log2()).sum()
}

/// A narrower range, for a feature whose long tail crowds most of its values into a few levels.
pub(crate) fn trimmed(samples: &Samples, feature: usize, full: [f32; 2]) -> Option<[f32; 2]> {
    let some = samples.iter().step_by(samples.iter().len().div_ceil(MOST_VALUES));
    let mut values = Vec::from_iter(some.map(|sample| sample[feature]));
    values.sort_by(f32::total_cmp);
    let quantile = |share: f32| values[(share * (values.len() - 1) as f32) as usize];
    // Cutting a tail must gain more than it hides.
    let worth = |[below, above]: [f32; 2]| {
        let range = [quantile(below), quantile(1.0 - above)];
        (entropy(&values, range) - 2.0 * (below + above), range)
    };
    let cuts = TAILS.into_iter().flat_map(|below| TAILS.map(|above| [below, above]));
    let (best, range) = cuts.map(worth).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (best > entropy(&values, full) + 0.5).then_some(range)
}
