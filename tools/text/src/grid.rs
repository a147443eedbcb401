//! The lines and cells of CSV.

use std::iter;

use crate::{Error, number};

/// Rows of cells under any titles. Blank rows and `#` comments are left out.
pub struct Grid<'a> {
    /// The lines of words above the rows, each with its number in the file.
    pub(crate) headings: Vec<(&'a str, usize)>,
    /// The rows, each with its number in the file.
    pub lines: Vec<(&'a str, usize)>,
    /// `None` stands for spaces.
    pub(crate) delimiter: Option<char>,
}

impl<'a> Grid<'a> {
    pub fn new(text: &'a str, is_heading: impl Fn(&str) -> bool) -> Grid<'a> {
        let lines = text.split("\r\n").flat_map(|part| part.split(['\r', '\n'])).zip(1..);
        let mut lines = lines.filter(|(line, _)| !is_blank(line) && !line.trim_start().starts_with("# ")).peekable();
        let headings = iter::from_fn(|| lines.next_if(|(line, _)| is_heading(line))).collect();
        let first = lines.peek().map_or("", |(line, _)| line);
        // A comma comes last, since beside the others it is a decimal mark.
        let unquoted = String::from_iter(first.trim_matches(' ').split('"').step_by(2));
        let delimiter = [';', '\t', '|', ','].into_iter().find(|&delimiter| unquoted.contains(delimiter));
        Grid { headings, lines: lines.collect(), delimiter }
    }

    /// The last of the headings, or nothing.
    pub(crate) fn heading(&self) -> &'a str {
        self.headings.last().map_or("", |(line, _)| line)
    }

    /// Turns the last headings back into rows if they look like damaged ones, so that they are refused and not lost.
    /// In a single column of numbers, no other cell of the line can tell. One that `is_name` is a header.
    pub(crate) fn reclaim_rows(&mut self, is_name: impl Fn(&str) -> bool) -> Result<(), Error> {
        let first = self.cells(self.lines.first().map_or("", |(line, _)| line))?;
        let numeric = Vec::from_iter((0..first.len()).filter(|&column| number(&first[column]).is_some()));
        let is_row = |cells: Vec<String>| {
            cells.len() == first.len()
                && !cells.iter().any(|cell| is_name(cell))
                && numeric.iter().all(|&column| resembles_value(&cells[column]))
                && (numeric.len() == 1 || numeric.iter().any(|&column| number(&cells[column]).is_some()))
        };
        let mut kept = self.headings.len();
        while kept > 0 && is_row(self.cells(self.headings[kept - 1].0)?) {
            kept -= 1;
        }
        self.lines.splice(..0, self.headings.drain(kept..));
        Ok(())
    }

    /// The cells of a line, without the empty ones that spreadsheets leave at its end.
    pub fn cells(&self, line: &str) -> Result<Vec<String>, Error> {
        let unquoted = |cell: &str| cell.trim().trim_matches('"').trim().to_owned();
        let Some(delimiter) = self.delimiter else {
            return Ok(line.split_ascii_whitespace().map(unquoted).collect());
        };
        let mut reader =
            csv::ReaderBuilder::new().delimiter(delimiter as u8).has_headers(false).from_reader(line.as_bytes());
        let record = reader.records().next().transpose();
        let record = record.map_err(|error| Error(error.to_string()))?;
        let mut cells: Vec<_> = record.iter().flatten().map(unquoted).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Ok(cells)
    }
}

/// Whether a cell is more likely a number, a mistyped one or the mark of a missing one than a column's name.
fn resembles_value(cell: &str) -> bool {
    let word = cell.trim_matches(|c: char| !c.is_alphanumeric());
    let is_spreadsheet_error = cell.starts_with('#') && !cell.contains(char::is_lowercase);
    let is_missing = ["n/a", "na", "null", "none"].contains(&&*word.to_lowercase());
    let has_lookalikes = number(&word.replace(['O', 'o'], "0").replace(['I', 'l'], "1")).is_some();
    // A letter and up to two digits are a name, such as x1 or V12.
    let has_stray_letter = word
        .strip_prefix(char::is_alphabetic)
        .is_some_and(|rest| rest.len() > 2 && rest.starts_with(char::is_numeric) && number(rest).is_some());
    let is_numeric = word.starts_with(char::is_numeric) || number(word).is_some();
    is_numeric || is_spreadsheet_error || is_missing || has_lookalikes || has_stray_letter
}

pub fn is_separator(c: char) -> bool {
    matches!(c, ';' | '\t' | '|' | ',')
}

fn is_blank(line: &str) -> bool {
    (line.chars()).all(|c| c.is_whitespace() || c == '"' || is_separator(c))
}
