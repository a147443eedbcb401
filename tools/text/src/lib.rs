//! Tables of numbers from CSV and JSON, as people and their programs save them. `docs/tables.md` has the rules.
//!
//! [`Table::read`] is the one reader. It drops no row or column without a note, and where a file could mean two
//! things, it refuses and names the [option](Options) that settles it, as the command spells it.

mod columns;
mod header;
mod integer;
mod labels;
mod lines;
mod names;
mod numeral;
mod options;
mod table;

use std::borrow::Cow;

pub use integer::Integer;
pub use labels::read_labels;
pub use names::{check_names, folded, is_missing, positions, share_a_name};
pub use numeral::{Mark, Numeral};
pub use options::Options;
pub use table::{Cell, Table};

/// Where and why text cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Error(format!("invalid JSON: {error}"))
    }
}

/// Returns an [`Error`] with this message.
macro_rules! refuse {
    ($($message:tt)+) => { return Err($crate::Error(format!($($message)+))) };
}
use refuse;

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark. Other bytes are replaced: they can stand in a
/// title, and in a number, a label or a name that is kept, the replacement is refused.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    match encoding_rs::UTF_8.decode(bytes).0 {
        text if text.contains('\0') => refuse!("not text, since it has a NUL: save it as CSV or JSON in UTF-8"),
        text => Ok(text),
    }
}

/// A user's text for a message: short, quoted and escaped.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
