//! Numbers from JSON and CSV, as people and their programs save them.

mod grid;
mod integer;
mod rows;
mod table;

use std::borrow::Cow;

pub use grid::{Grid, is_separator};
pub use integer::Integer;
pub use rows::{read_rows, read_square, read_triples, read_vector};
pub use table::{Columns, Table, number, read_table};

/// Where and why text cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Error(format!("invalid JSON: {error}"))
    }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark. Other bytes are replaced:
/// they can stand in a title, and anywhere else the reader refuses the replacement.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units) + &"\u{fffd}".repeat(odd.len()))
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    };
    if text.contains('\0') {
        return Err(Error("not text: save it as CSV or JSON".into()));
    }
    Ok(text)
}

/// A user's text for a message: short, quoted and escaped.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
