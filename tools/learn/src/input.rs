//! How a sample becomes the integer vector x.

use scotopic_text::Integer;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Column, Error, Ground};

pub(crate) const MAX_FEATURES: usize = 1 << 16;
const MAX_LEVEL: i32 = 1 << 20;

/// x is `bias`, and then each feature as an integer from 0 to `bound`, or between its own `levels`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Input {
    #[serde(deserialize_with = "whole")]
    pub bound: u8,
    /// At most `bound`.
    #[serde(deserialize_with = "whole")]
    pub bias: u8,
    /// For each feature, the values that become 0 and `bound`. Without them a feature is a byte, whose
    /// 256 values fall into equal bins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ranges: Vec<[f32; 2]>,
    /// For each feature, the levels of its range's ends, in place of 0 and `bound`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<[i32; 2]>,
    /// How each column of a table gives features. Without them, a column is a feature.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<Column>,
    /// Of the columns, if they have names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// For pixels, if it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ground: Option<Ground>,
}

fn whole<'de, D: Deserializer<'de>>(source: D) -> Result<u8, D::Error> {
    let Integer(integer) = Integer::deserialize(source)?;
    u8::try_from(integer).map_err(|_| de::Error::custom(format_args!("{integer} is out of range")))
}

pub(crate) fn is_byte(value: f32) -> bool {
    f32::from(value as u8) == value
}

impl Input {
    pub fn bytes(bound: u8, bias: u8) -> Input {
        Input {
            bound,
            bias,
            ranges: Vec::new(),
            levels: Vec::new(),
            columns: Vec::new(),
            names: Vec::new(),
            ground: None,
        }
    }

    /// The least and the greatest value of each coordinate of x.
    pub fn ends(&self, features: usize) -> Vec<[i32; 2]> {
        let own = |feature: usize| self.levels.get(feature).copied().unwrap_or([0, self.bound.into()]);
        [[self.bias.into(); 2]].into_iter().chain((0..features).map(own)).collect()
    }

    /// Of the column that gives this feature.
    pub fn name_of(&self, feature: usize) -> Option<&String> {
        self.names.get(Column::owner(&self.columns, feature))
    }

    pub(crate) fn check(&self, features: usize) -> Result<(), Error> {
        let columns = if self.columns.is_empty() { features } else { self.columns.len() };
        let rules = [
            (self.bound > 0 && self.bias <= self.bound, "the input bound must be at least 1 and at least the bias"),
            (
                [0, features].contains(&self.ranges.len()) && [0, columns].contains(&self.names.len()),
                "its ranges and names must be one for each feature",
            ),
            (
                [0, self.ranges.len()].contains(&self.levels.len())
                    && self.levels.iter().all(|&[low, high]| -MAX_LEVEL <= low && low < high && high <= MAX_LEVEL),
                "its levels must be one pair for each range, from low to high, within 2^20",
            ),
            (
                self.columns.is_empty()
                    || self.columns.iter().all(Column::is_sound)
                        && self.columns.iter().map(Column::features).sum::<usize>() == self.ranges.len(),
                "its columns must be sound, and give a feature for each range",
            ),
            (
                self.ranges.iter().all(|[low, high]| low.is_finite() && high.is_finite() && low <= high),
                "a range must go from low to high",
            ),
            (self.ground.is_none() || self.ranges.is_empty(), "only bytes can have a ground"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(Error::Model(rule.into())))
    }

    /// Refuses a sample that the model cannot be for. Gives how many of its values lie outside their ranges.
    pub(crate) fn admit(&self, features: usize, sample: &[f32]) -> Result<usize, Error> {
        if sample.len() != features {
            return Err(Error::Data(format!("the model takes {features} features, and the data has {}", sample.len())));
        }
        let is_sound = |value: f32| if self.ranges.is_empty() { is_byte(value) } else { value.is_finite() };
        if let Some(index) = sample.iter().position(|&value| !is_sound(value)) {
            let kind = if self.ranges.is_empty() { "whole numbers from 0 to 255" } else { "finite numbers" };
            return Err(Error::Data(format!("the model takes {kind}, and feature {} is not one", index + 1)));
        }
        Ok(sample.iter().zip(&self.ranges).filter(|&(value, [low, high])| value < low || value > high).count())
    }

    /// Where a feature lies between the ends of its range, from 0 to 1.
    pub(crate) fn share(&self, feature: usize, value: f32) -> f64 {
        let [low, high] = self.ranges.get(feature).unwrap_or(&[0.0, 255.0]).map(f64::from);
        if low < high { ((f64::from(value) - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 }
    }

    pub(crate) fn level(&self, feature: usize, value: f32) -> i64 {
        let [low, high] = self.levels.get(feature).unwrap_or(&[0, self.bound.into()]).to_owned();
        match self.ranges.is_empty() {
            true => value as i64 * (i64::from(self.bound) + 1) / 256,
            // This rounds, without the branches of `round`.
            false => i64::from(low) + (((self.share(feature, value) * f64::from(high - low) * 2.0) as i64 + 1) >> 1),
        }
    }

    pub(crate) fn encode<'a>(&'a self, sample: &'a [f32]) -> impl Iterator<Item = i64> + 'a {
        let level = |(feature, &value): (usize, &f32)| self.level(feature, value);
        std::iter::once(self.bias.into()).chain(sample.iter().enumerate().map(level))
    }
}
