//! The lines and cells of CSV.

use std::iter;

use crate::Error;

/// Rows of cells under any titles. Blank rows and `#` comments are left out.
pub struct Grid<'a> {
    /// The lines of words above the rows.
    pub headings: Vec<&'a str>,
    /// Each with its number in the file.
    pub lines: Vec<(&'a str, usize)>,
    /// `None` stands for spaces.
    pub delimiter: Option<char>,
}

impl<'a> Grid<'a> {
    pub fn new(text: &'a str, is_heading: impl Fn(&str) -> bool) -> Grid<'a> {
        let lines = text.split("\r\n").flat_map(|part| part.split(['\r', '\n'])).zip(1..);
        let mut lines = lines.filter(|(line, _)| !is_blank(line) && !line.trim_start().starts_with("# ")).peekable();
        let headings = iter::from_fn(|| lines.next_if(|(line, _)| is_heading(line))).map(|(line, _)| line).collect();
        let first = lines.peek().map_or("", |(line, _)| line);
        // A comma comes last, since beside the others it is a decimal mark.
        let unquoted = String::from_iter(first.trim_matches(' ').split('"').step_by(2));
        let delimiter = [';', '\t', '|', ','].into_iter().find(|&delimiter| unquoted.contains(delimiter));
        Grid { headings, lines: lines.collect(), delimiter }
    }

    /// The last of the headings, or nothing.
    pub fn heading(&self) -> &'a str {
        self.headings.last().unwrap_or(&"")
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

pub fn is_separator(c: char) -> bool {
    matches!(c, ';' | '\t' | '|' | ',')
}

fn is_blank(line: &str) -> bool {
    (line.chars()).all(|c| c.is_whitespace() || c == '"' || is_separator(c))
}
