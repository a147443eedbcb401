//! Matching the names of columns.

use std::collections::{HashMap, HashSet};

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::{Error, excerpt, refuse};

const MAX_NAME_BYTES: usize = 1024;

/// With its accents composed, as most systems save them.
pub(crate) fn composed(text: &str) -> String {
    if text.is_ascii() { text.into() } else { ComposingNormalizerBorrowed::new_nfc().normalize(text).into() }
}

/// What is left of a name without its case and its spacing.
pub fn folded(name: &str) -> String {
    composed(name).trim_start_matches('#').to_lowercase().split_whitespace().collect()
}

/// Whether a cell is empty, or has a usual mark of a missing value.
pub fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "nan", "null", "?", "<na>", "#n/a"].iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// Refuses names or labels that cannot be kept as their owner wrote them.
pub fn check_names(names: &[String]) -> Result<(), Error> {
    match names.iter().find(|name| name.len() > MAX_NAME_BYTES || name.contains('\u{fffd}')) {
        Some(name) if name.len() > MAX_NAME_BYTES => refuse!("{} has more than {MAX_NAME_BYTES} bytes", excerpt(name)),
        Some(name) => refuse!("{} is in another encoding; save the file as UTF-8", excerpt(name)),
        None => Ok(()),
    }
}

pub fn share_a_name(a: &[String], b: &[String]) -> bool {
    let names: HashSet<_> = a.iter().map(|name| folded(name)).collect();
    b.iter().any(|name| !name.is_empty() && names.contains(&folded(name)))
}

/// Where each of `wanted` is in `found`. Case and spacing count only between names that differ in nothing else.
/// `whose` ends the message "it has no column x, which ...".
pub fn positions(wanted: &[String], found: &[String], whose: &str) -> Result<Vec<usize>, Error> {
    if wanted == found {
        return Ok((0..found.len()).collect());
    }
    let (mut alike, mut taken) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
    found.iter().enumerate().for_each(|(place, name)| alike.entry(folded(name)).or_default().push(place));
    let place = |name: &String| {
        let Some(mut places) = alike.get(&folded(name)).cloned() else {
            refuse!("it has no column {}, which {whose}", excerpt(name))
        };
        if places.len() > 1 {
            places.retain(|&place| composed(&found[place]) == composed(name));
        }
        match places[..] {
            [place] if taken.insert(place) => Ok(place),
            _ => refuse!("several columns have the name {}, apart from case, so their order is unknown", excerpt(name)),
        }
    };
    wanted.iter().map(place).collect()
}
