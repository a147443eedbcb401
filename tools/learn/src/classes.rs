//! How labels become classes.

use std::collections::{BTreeMap, HashMap};

use scotopic_text::{Numeral, excerpt};

use crate::schema::MAX_CLASSES;
use crate::{Error, Schema};

fn value(label: &str) -> Option<f64> {
    Numeral::parse(label).and_then(|number| number.to_f64()).ok()
}

/// A label stays as it was written, unless it is an integer that some program saved as a float.
fn spelling(label: &str) -> String {
    let float = Numeral::parse(label).ok().filter(|number| !number.is_bare());
    float.and_then(|number| number.to_i64().ok()).map_or_else(|| label.into(), |integer| integer.to_string())
}

/// The different labels in order, numbers by their value. There are none if the labels count the classes from 0.
fn names(labels: &[String]) -> Result<Vec<String>, Error> {
    let mut counts = BTreeMap::new();
    labels.iter().for_each(|label| *counts.entry(label).or_insert(0) += 1);
    let (mut names, distinct) = (Vec::from_iter(counts.keys().copied().cloned()), counts.len());
    let are_numbers = names.iter().all(|name| value(name).is_some());
    if are_numbers {
        names.sort_by(|a, b| value(a).partial_cmp(&value(b)).expect("they are finite"));
    }
    let count_from = |first: usize| names.iter().zip(first..).all(|(name, number)| *name == number.to_string());
    let is_sparse = 2 * distinct > labels.len() && distinct > if are_numbers && !count_from(0) { 4 } else { 10 };
    let is_graded = are_numbers && distinct > 20 && !count_from(0) && !count_from(1);
    if is_sparse || is_graded && counts.values().any(|&count| count < 3) || distinct > MAX_CLASSES {
        return Err(Error::Data(format!(
            "there are {distinct} different labels in {} samples, as if they were measurements or identifiers; a \
             model tells at most {MAX_CLASSES} classes apart, each with several samples, so group them first, or train a regression",
            labels.len()
        )));
    }
    Ok(if count_from(0) { Vec::new() } else { names })
}

/// Each label's class, and the classes' names: the model's, or else their own.
pub(crate) fn classes(labels: &[String], schema: Option<&Schema>) -> Result<(Vec<u8>, Vec<String>), Error> {
    let labels = Vec::from_iter(labels.iter().map(|label| spelling(label)));
    let is_missing = |label: &String| ["", "nan", "na", "n/a", "null"].contains(&&*label.to_lowercase());
    if let Some(index) = labels.iter().position(is_missing) {
        return Err(Error::Data(format!("sample {} has no label", index + 1)));
    }
    let names = schema.map_or_else(|| names(&labels), |schema| Ok(schema.class_names().into()))?;
    let places: HashMap<_, _> = names.iter().zip(0..=u8::MAX).collect();
    let class = |label: &String| {
        let by_value = || value(label).and_then(|own| names.iter().position(|name| value(name) == Some(own)));
        let class = match names.is_empty() {
            true => label.parse().ok(),
            false => places.get(label).copied().or_else(|| by_value().map(|class| class as u8)),
        };
        class.ok_or_else(|| Error::Data(format!("the model has no class {}", excerpt(label))))
    };
    Ok((labels.iter().map(class).collect::<Result<_, _>>()?, names))
}
