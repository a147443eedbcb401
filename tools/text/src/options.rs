//! What to take from a file, and what settles a doubt about it.

use crate::Mark;

/// A column is given by its name, its number from 1, `first` or `last`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Whether a first row that could be either is the header.
    pub header: Option<bool>,
    pub separator: Option<u8>,
    /// The other mark then parts thousands.
    pub decimal_mark: Option<Mark>,
    /// The column of the rows' labels.
    pub label: Option<&'a str>,
    /// The only columns to take, in order. It overrides `names`.
    pub columns: &'a [String],
    pub ignored: &'a [String],
    /// Whether columns of words are data, for [`Table::read_mixed`](crate::Table::read_mixed) to hand over.
    pub takes_words: bool,
    /// The columns that the other side has. If the file has names too, they pick its columns.
    pub names: &'a [String],
    /// Ends the message "it has no column x, which ...".
    pub names_from: &'a str,
}
