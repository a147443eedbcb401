//! The task of a scheme whose route takes files and answers with one.

use std::fmt;
use std::sync::Arc;

type Check = dyn Fn(&[u8]) -> bool + Send + Sync;

/// One request.
#[derive(Clone)]
pub struct Computation {
    /// Such as `paillier/decrypt`.
    pub route: &'static str,
    /// A key's file. It is stored first, and its loading is counted apart.
    pub key: Option<Vec<u8>>,
    pub options: &'static [(&'static str, &'static str)],
    pub files: Vec<Vec<u8>>,
    /// What the request's counts are divided by.
    pub items: usize,
    /// Judges a reply against results that were computed in the clear.
    pub is_correct: Arc<Check>,
}

impl fmt::Debug for Computation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Computation").field("route", &self.route).field("items", &self.items).finish_non_exhaustive()
    }
}
