//! How a column of a table becomes features: categories one by one, and missing values filled in.

use scotopic_text::{Numeral, excerpt, folded, is_missing};
use serde::{Deserialize, Serialize};

/// The most in one column.
pub(crate) const MAX_CATEGORIES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Column {
    /// One feature, and if it is `flagged` a second that is 1 where the value is missing.
    Number {
        /// Without it, no value may be missing.
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "fill")]
        fill: Option<f32>,
        #[serde(default)]
        flagged: bool,
    },
    /// A feature for each value, which is 1 where the column has it. The empty one stands for a missing value.
    Category {
        values: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fill: Option<String>,
        /// Whether any other value gives only zeros, and no error.
        #[serde(default)]
        takes_others: bool,
    },
    /// It holds a place, and gives no feature.
    Unused,
}

/// Inside a tagged enum, serde_json's `arbitrary_precision` gives a fraction only to its own type.
fn fill<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Option<f32>, D::Error> {
    Ok(Option::<serde_json::Number>::deserialize(source)?.map(|own| own.as_f64().unwrap_or(f64::NAN) as f32))
}

fn number(word: &str) -> Option<f64> {
    Numeral::parse(word).and_then(|number| number.to_f64()).ok()
}

impl Column {
    pub(crate) const PLAIN: Column = Column::Number { fill: None, flagged: false };

    pub fn features(&self) -> usize {
        match self {
            Column::Number { flagged, .. } => 1 + usize::from(*flagged),
            Column::Category { values, .. } => values.len(),
            Column::Unused => 0,
        }
    }

    /// The place of the column that gives this feature. With no columns, it is the feature's own.
    pub(crate) fn owner(columns: &[Column], feature: usize) -> usize {
        let mut owners = columns.iter().enumerate().flat_map(|(index, own)| std::iter::repeat_n(index, own.features()));
        owners.nth(feature).unwrap_or(feature)
    }

    pub(crate) fn is_sound(&self) -> bool {
        match self {
            Column::Number { fill, flagged } => fill.map_or(!flagged, f32::is_finite),
            Column::Category { values, .. } => (1..=MAX_CATEGORIES).contains(&values.len()),
            Column::Unused => true,
        }
    }

    /// What stands for a cell's text in [`Column::extend`].
    pub(crate) fn read(&self, word: &str) -> Result<f32, String> {
        let missing = || "a value is missing, and the model has nothing to fill in".into();
        match self {
            Column::Unused => Ok(0.0),
            Column::Number { fill, .. } if is_missing(word) => fill.map(|_| f32::NAN).ok_or_else(missing),
            Column::Number { .. } => {
                number(word).map(|own| own as f32).ok_or_else(|| format!("{} is not a number", excerpt(word)))
            }
            Column::Category { values, fill, takes_others } => {
                let alike = |word: &str| {
                    let (name, value) = (folded(word), number(word));
                    let is_alike = |own: &String| folded(own) == name || value.is_some() && number(own) == value;
                    values.iter().position(|own| own == word).or_else(|| values.iter().position(is_alike))
                };
                let filled = || alike(fill.as_deref().unwrap_or_default()).filter(|_| is_missing(word));
                match alike(word).filter(|_| !word.is_empty()).or_else(filled) {
                    Some(place) => Ok(place as f32),
                    None if *takes_others => Ok(-1.0),
                    None if is_missing(word) => Err(missing()),
                    None => Err(format!("the model knows no category {}", excerpt(word))),
                }
            }
        }
    }

    /// Adds the features of a number, which is NaN if it is missing, or of a category's place.
    pub(crate) fn extend(&self, features: &mut Vec<f32>, value: f32) {
        match self {
            Column::Number { fill, flagged } => {
                features.push(fill.filter(|_| value.is_nan()).unwrap_or(value));
                features.extend(flagged.then_some(f32::from(value.is_nan())));
            }
            Column::Category { values, .. } => {
                features.extend((0..values.len()).map(|place| f32::from(place as f32 == value)))
            }
            Column::Unused => {}
        }
    }
}

#[test]
fn a_category_is_found_however_it_is_spelled() {
    let column = |values: &[&str], fill: Option<&str>, takes_others| Column::Category {
        values: values.iter().map(|&value| value.into()).collect(),
        fill: fill.map(String::from),
        takes_others,
    };
    let strict = column(&["Red", "red", "7", "NA", "deep blue"], Some("7"), false);
    assert_eq!(
        ["red", "7.0", "NA", "Deep Blue", "", "nan"].map(|word| strict.read(word).unwrap()),
        [1.0, 2.0, 3.0, 4.0, 2.0, 2.0]
    );
    assert!(strict.read("green").unwrap_err().contains("no category \"green\""));
    assert_eq!(["?", "green"].map(|word| column(&["a", ""], None, true).read(word).unwrap()), [1.0, -1.0]);
    assert!(column(&["a"], None, false).read("").unwrap_err().contains("missing"));
}
