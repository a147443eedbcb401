//! The lines and cells of CSV, and the rows of JSON.

use std::iter;

use csv::{ReaderBuilder, StringRecord};
use serde_json::value::RawValue;

use crate::{Error, Numeral, refuse};

/// How many lines decide a file's separator, its header and the kinds of its columns.
pub(crate) const SAMPLE_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 64 << 20;
const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// A record, which a quoted cell may spread over several lines.
pub(crate) struct Line<'a> {
    /// All of the file up to it.
    pub before: &'a str,
    pub text: &'a str,
    record: StringRecord,
}

impl Line<'_> {
    /// Empty beyond the end.
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.record.get(column).unwrap_or_default().trim();
        // The parser keeps quotes that follow a space.
        cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
    }

    pub fn count(&self) -> usize {
        self.record.len()
    }

    /// The count without the empty cells that spreadsheets leave at the end.
    pub fn filled(&self) -> usize {
        (0..self.count()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.filled()).map(|column| self.cell(column))
    }

    /// In the file, from 1.
    pub fn number(&self) -> usize {
        1 + line_ends(self.before)
    }

    /// Whether a blank line or a row of separators stands between it and a later one.
    pub fn is_apart_from(&self, later: &Line) -> bool {
        line_ends(&later.before[self.before.len() + self.text.len()..]) > 1
    }

    pub fn comment(&self) -> Option<&str> {
        self.text.trim_start().strip_prefix('#').filter(|rest| rest.is_empty() || rest.starts_with(' '))
    }

    /// A quote that is never closed would swallow the rows below it.
    pub fn check_quotes(&self) -> Result<(), Error> {
        if self.text.contains(LINE_ENDS) && self.text.matches('"').count() % 2 == 1 {
            refuse!("line {} opens a quote that is not closed", self.number());
        }
        Ok(())
    }
}

fn line_ends(text: &str) -> usize {
    text.matches(LINE_ENDS).count() - text.matches("\r\n").count()
}

/// All but blank lines, Markdown's fences and Excel's `sep=`. A run of spaces is one separator.
pub(crate) fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line<'_>> {
    let mut reader =
        ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let all = iter::from_fn(move || {
        let (start, mut record) = (reader.position().byte() as usize, StringRecord::new());
        reader.read_record(&mut record).expect("it is text in memory").then_some(())?;
        if separator == b' ' {
            record = record.iter().filter(|cell| !cell.is_empty()).collect();
        }
        let end = reader.position().byte() as usize;
        let line = text[start..end].trim_start_matches(LINE_ENDS);
        Some(Line { before: &text[..end - line.len()], text: line.trim_end_matches(LINE_ENDS), record })
    });
    all.filter(|line| {
        let is_markup = line.text.starts_with("```") || line.before.is_empty() && line.text.starts_with("sep=");
        !is_markup && (line.count() > 1 || !line.text.trim().is_empty())
    })
}

/// The one that leaves the most numbers whole. A comma comes late, since beside the others it is a decimal mark.
pub(crate) fn separator(text: &str) -> Result<u8, Error> {
    if text.len() > MAX_LINE_BYTES && text.split(LINE_ENDS).any(|line| line.len() > MAX_LINE_BYTES) {
        refuse!("a line exceeds the limit of {} MiB", MAX_LINE_BYTES >> 20);
    }
    let worth = |cell: &str| match Numeral::guess(cell) {
        Some(_) => 1,
        None => -i32::from(cell.contains(char::is_numeric)),
    };
    let score = |separator: u8| {
        let sample = lines(text, separator).take(SAMPLE_LINES).filter(|line| line.comment().is_none());
        let (mut total, mut parts_last) = (0, false);
        for line in sample.filter(|line| line.text.contains(char::is_alphanumeric)) {
            total += line.cells().take(64).map(worth).sum::<i32>();
            parts_last = line.count() > 1;
        }
        (parts_last || separator == b',').then_some((total, parts_last && separator != b' '))
    };
    Ok(b" ,|\t;".iter().copied().max_by_key(|&separator| score(separator)).unwrap_or(b','))
}

/// Calls `row` with the cells of each row of a JSON list, or of the list itself. False for text that is not JSON.
pub(crate) fn json_rows(
    text: &str,
    most: usize,
    mut row: impl FnMut(&[&str]) -> Result<(), Error>,
) -> Result<bool, Error> {
    let Some(inside) = text.trim_start().strip_prefix(['[', '{']) else { return Ok(false) };
    if text.trim_start().starts_with('{') {
        refuse!("expected a JSON list of numbers, or of rows, but this is an object");
    } else if text.matches(',').count() >= most {
        refuse!("it exceeds the limit of {most} values");
    }
    let lists: Vec<&RawValue> = match inside.trim_start().starts_with('[') {
        true => serde_json::from_str(text)?,
        false => vec![serde_json::from_str(text)?],
    };
    for list in lists {
        let cells: Vec<&RawValue> = serde_json::from_str(list.get())?;
        row(&Vec::from_iter(cells.iter().map(|cell| cell.get())))?;
    }
    Ok(true)
}
