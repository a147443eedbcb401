//! Vectors and matrices.

use super::{Integer, decode, integer};
use crate::Error;

/// Reads rows of equal length from JSON (a list, or a list of lists) or from CSV.
///
/// CSV cells may be parted by commas, semicolons, tabs, bars or spaces. Blank rows, `#` comments
/// and the title and header rows above the first number are skipped.
pub fn read_rows(bytes: &[u8]) -> Result<Vec<Vec<i64>>, Error> {
    let text = decode(bytes)?;
    let rows = match text.trim_start().chars().next() {
        Some('[') => json_rows(&text)?,
        Some('{') => {
            let fault = "expected a JSON list of integers, or of rows, but this is an object";
            return Err(Error::Text(fault.into()));
        }
        _ => csv_rows(&text)?,
    };
    let Some((_, first)) = rows.first().filter(|(_, first)| !first.is_empty()) else {
        return Err(Error::Text("it holds no row of integers".into()));
    };
    if let Some((place, row)) = rows.iter().find(|(_, row)| row.len() != first.len()) {
        return Err(Error::Text(format!("{place} has {} values, but {} has {}", row.len(), rows[0].0, first.len())));
    }
    Ok(rows.into_iter().map(|(_, row)| row).collect())
}

/// As [`read_rows`], for one row or one column.
pub fn read_vector(bytes: &[u8]) -> Result<Vec<i64>, Error> {
    let rows = read_rows(bytes)?;
    match (rows.len(), rows[0].len()) {
        (1, _) | (_, 1) => Ok(rows.concat()),
        (rows, columns) => {
            Err(Error::Text(format!("expected one row or one column, but found {rows} rows of {columns} values")))
        }
    }
}

/// A row, and what to call it in a message.
type Row = (String, Vec<i64>);

fn json_rows(text: &str) -> Result<Vec<Row>, Error> {
    let nested = text.trim_start()[1..].trim_start().starts_with('[');
    let rows: Vec<Vec<Integer>> = match nested {
        true => serde_json::from_str(text)?,
        false => vec![serde_json::from_str(text)?],
    };
    let row = |(row, number): (Vec<Integer>, usize)| {
        let values = row.into_iter().map(i64::from).collect();
        (format!("row {number}"), values)
    };
    Ok(rows.into_iter().zip(1..).map(row).collect())
}

fn csv_rows(text: &str) -> Result<Vec<Row>, Error> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut lines = (text.lines().zip(1..))
        .filter(|(line, _)| !is_blank(line) && !line.trim_start().starts_with("# "))
        .skip_while(|(line, _)| is_heading(line))
        .peekable();
    let first = lines.peek().map_or("", |(line, _)| line);
    // A comma comes last, since beside the others it is a decimal mark.
    let delimiter = [';', '\t', '|', ','].into_iter().find(|&delimiter| first.trim_matches(' ').contains(delimiter));
    let row = |(line, number): (&str, usize)| {
        let cells = cells(line, delimiter)?;
        let values = cells.iter().zip(1..).map(|(cell, column)| {
            let value = match cell.is_empty() {
                true => Err("the value is missing".into()),
                false => integer::parse(cell),
            };
            value.map_err(|fault| Error::Text(format!("line {number}, column {column}: {fault}")))
        });
        Ok((format!("line {number}"), values.collect::<Result<_, Error>>()?))
    };
    lines.map(row).collect()
}

fn is_separator(c: char) -> bool {
    matches!(c, ';' | '\t' | '|' | ',')
}

fn is_blank(line: &str) -> bool {
    (line.chars()).all(|c| c.is_whitespace() || c == '"' || is_separator(c))
}

/// A line with words, in which no cell starts as a number does. A mistyped row of numbers is
/// therefore refused, not skipped.
fn is_heading(line: &str) -> bool {
    let is_numeric = |cell: &str| {
        let cell = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
        let word = cell.trim_end_matches(['"', ' ']).to_lowercase();
        cell.starts_with(char::is_numeric) || ["nan", "inf", "null", "n/a", "na"].contains(&&*word)
    };
    line.contains(char::is_alphabetic) && !line.split(is_separator).any(is_numeric)
}

/// The cells of a line, without the empty ones that spreadsheets leave at its end.
fn cells(line: &str, delimiter: Option<char>) -> Result<Vec<String>, Error> {
    let unquoted = |cell: &str| cell.trim().trim_matches('"').trim().to_owned();
    let Some(delimiter) = delimiter else {
        return Ok(line.split_ascii_whitespace().map(unquoted).collect());
    };
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter as u8).has_headers(false).from_reader(line.as_bytes());
    let record = reader.records().next().transpose();
    let record = record.map_err(|error| Error::Text(error.to_string()))?;
    let mut cells: Vec<_> = record.iter().flatten().map(unquoted).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    Ok(cells)
}
