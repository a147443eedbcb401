//! The task of a scheme whose route takes files and answers with one.

use std::fmt;
use std::sync::Arc;

type Check = dyn Fn(&[u8]) -> bool + Send + Sync;

/// One request.
#[derive(Clone)]
pub struct Computation {
    /// Such as `paillier/decrypt`.
    pub route: &'static str,
    /// A key's file. It is stored first, unless it is too large for that, and its loading is counted apart.
    pub key: Option<Vec<u8>>,
    pub options: &'static [(&'static str, &'static str)],
    pub files: Vec<Vec<u8>>,
    /// A route that takes no key, and turns those files into the one for this request. That is not counted.
    pub after: Option<&'static str>,
    /// What the request's counts are divided by.
    pub items: usize,
    /// Judges a reply against results that were computed in the clear.
    pub is_correct: Arc<Check>,
}

impl Computation {
    /// Of one item, with no key and no options.
    pub(crate) fn new(
        route: &'static str,
        files: Vec<Vec<u8>>,
        is_correct: impl Fn(&[u8]) -> bool + Send + Sync + 'static,
    ) -> Computation {
        Computation { route, key: None, options: &[], files, after: None, items: 1, is_correct: Arc::new(is_correct) }
    }
}

impl fmt::Debug for Computation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Computation").field("route", &self.route).field("items", &self.items).finish_non_exhaustive()
    }
}
