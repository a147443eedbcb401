//! The cells of CSV that are not read as numbers.

use std::collections::{BTreeMap, HashMap};

use scotopic_text::{Cell, folded, is_missing};

use crate::Column;

/// Which cells may be words, or missing.
#[derive(Clone, Copy)]
pub(crate) enum Mixed<'a> {
    /// As a model's columns say. With no columns, none.
    Known(&'a [Column]),
    /// For training: any may be missing, and columns of words are categories, as are those with these names.
    Unknown(&'a [String]),
}

impl Mixed<'_> {
    pub const NONE: Mixed<'static> = Mixed::Known(&[]);

    pub fn is_none(self) -> bool {
        matches!(self, Mixed::Known([]))
    }
}

/// For each column of words, the place of each.
#[derive(Default)]
pub(super) struct Words(BTreeMap<usize, HashMap<String, usize>>);

impl Words {
    pub fn claim(&mut self, mixed: Mixed, Cell { column, name, text, is_among_words }: Cell) -> Option<f32> {
        let is_word = match mixed {
            Mixed::Known(columns) => match columns.get(column)? {
                Column::Unused => return Some(0.0),
                own => matches!(own, Column::Category { .. }),
            },
            Mixed::Unknown(named) => {
                is_among_words || self.0.contains_key(&column) || named.iter().any(|own| folded(own) == folded(name))
            }
        };
        if !is_word {
            return is_missing(text).then_some(f32::NAN);
        }
        let places = self.0.entry(column).or_default();
        let next = places.len();
        Some(*places.entry(text.into()).or_insert(next) as f32)
    }

    pub fn in_order(self) -> BTreeMap<usize, Vec<String>> {
        let ordered =
            |places: HashMap<String, usize>| BTreeMap::from_iter(places.into_iter().map(|(word, place)| (place, word)));
        self.0.into_iter().map(|(column, places)| (column, ordered(places).into_values().collect())).collect()
    }
}
