//! The flags that say how to read CSV, and the tables of integers that several commands take.

use std::path::Path;

use anyhow::{Result, ensure};
use scotopic_text::{Mark, Options, Table};

use crate::arguments::one_of;
use crate::{files, output};

const HEADING: &str = "Reading CSV";
/// More than any vector or matrix has.
const MAX_INTEGERS: usize = 1 << 24;

#[derive(clap::Args)]
pub struct CsvArgs {
    /// Whether a first row that could be either is the header
    #[arg(long, help_heading = HEADING, value_name = "ANSWER")]
    #[arg(value_parser = one_of(&[true, false], |yes| if yes { "yes" } else { "no" }))]
    header: Option<bool>,
    /// What parts the values: one character, or tab [default: find out]
    #[arg(long, help_heading = HEADING, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<u8>,
    /// What marks the decimals; the other may then part thousands [default: find out]
    #[arg(long, help_heading = HEADING, value_name = "MARK")]
    #[arg(value_parser = one_of(&[Mark::Point, Mark::Comma], |mark| if mark == Mark::Point { "point" } else { "comma" }))]
    decimal_mark: Option<Mark>,
    /// The only columns to take, in order: names, or numbers from 1, parted by commas
    #[arg(long, help_heading = HEADING, value_name = "COLUMNS", value_delimiter = ',')]
    columns: Vec<String>,
    /// The columns to leave out, likewise
    #[arg(long, help_heading = HEADING, value_name = "COLUMNS", value_delimiter = ',', conflicts_with = "columns")]
    ignore_columns: Vec<String>,
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        &[byte] if byte == b' ' || byte.is_ascii_punctuation() && byte != b'"' => Ok(byte),
        _ => Err("expected tab, a space or one punctuation mark"),
    }
}

/// Says what was left out of a file, or assumed about it.
pub fn tell(path: &Path, notes: &[String]) {
    notes.iter().for_each(|note| output::note(format_args!("note: {}: {note}", files::name(path))));
}

impl CsvArgs {
    pub fn options(&self) -> Options<'_> {
        Options { columns: &self.columns, ignored: &self.ignore_columns, ..self.dialect() }
    }

    /// For a command's other files, whose columns differ from those of its data.
    pub fn dialect(&self) -> Options<'_> {
        Options {
            header: self.header,
            separator: self.separator,
            decimal_mark: self.decimal_mark,
            ..Options::default()
        }
    }

    /// A first row that could be a header is data if the table's shape then `fits`.
    pub fn integers(&self, path: &Path, fits: impl Fn([usize; 2]) -> bool) -> Result<Table<i64>> {
        let bytes = files::parse(path, |bytes| anyhow::Ok(zeroize::Zeroizing::new(bytes.to_vec())))?;
        self.integers_in(path, &bytes, fits)
    }

    /// As [`Self::integers`], for a file that has been read.
    pub fn integers_in(&self, path: &Path, bytes: &[u8], fits: impl Fn([usize; 2]) -> bool) -> Result<Table<i64>> {
        let table = files::parse_read(path, bytes, |bytes| {
            let read = |header| Table::read(bytes, &Options { header, ..self.options() }, MAX_INTEGERS, |n| n.to_i64());
            match read(self.header.or(Some(false))) {
                Ok(table) if fits(table.shape) => Ok(table),
                _ => read(self.header),
            }
        })?;
        tell(path, &table.notes);
        Ok(table)
    }

    /// One row or one column. `length` is the one that it should have, if that is known.
    pub fn vector(&self, path: &Path, length: Option<usize>) -> Result<Vec<i64>> {
        let table = self.integers(path, |shape| shape.contains(&1) && Some(shape[0] * shape[1]) == length)?;
        files::in_file(path, table.into_vector())
    }

    /// Rows of i, j and a weight. A header may name them in another order.
    pub fn triples(&self, path: &Path) -> Result<Vec<[i64; 3]>> {
        let table = self.integers(path, |_| false)?;
        let (name, count) = (files::name(path), table.shape[1]);
        ensure!(count == 3, "{name}: expected rows of i, j and F[i][j], not of {count} values");
        let named = |names: [&str; 3]| table.names.iter().position(|name| names.contains(&&*name.to_lowercase()));
        let (i, j) = named(["i", "row", "rows"]).zip(named(["j", "col", "column"])).unwrap_or((0, 1));
        Ok(table.rows().map(|row| [row[i], row[j], row[3 - i - j]]).collect())
    }
}
