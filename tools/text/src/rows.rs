//! Vectors and matrices.

use crate::{Error, Grid, Integer, decode, integer, is_separator};

/// Reads rows of equal length from JSON (a list, or a list of lists) or from CSV.
///
/// CSV cells may be parted by commas, semicolons, tabs, bars or spaces. Blank rows, `#` comments
/// and the title and header rows above the first number are skipped.
pub fn read_rows(bytes: &[u8]) -> Result<Vec<Vec<i64>>, Error> {
    Sheet::read(bytes)?.unambiguous().map(|sheet| sheet.rows)
}

/// As [`read_rows`], for a square matrix, whose shape shows whether its first row is data.
pub fn read_square(bytes: &[u8]) -> Result<Vec<Vec<i64>>, Error> {
    let sheet = Sheet::read(bytes)?;
    Ok(if sheet.rows.len() == sheet.rows[0].len() { sheet } else { sheet.unambiguous()? }.rows)
}

/// As [`read_rows`], for one row or one column.
pub fn read_vector(bytes: &[u8]) -> Result<Vec<i64>, Error> {
    let rows = read_rows(bytes)?;
    match (rows.len(), rows[0].len()) {
        (1, _) | (_, 1) => Ok(rows.concat()),
        (rows, columns) => {
            Err(Error(format!("expected one row or one column, but found {rows} rows of {columns} values")))
        }
    }
}

/// As [`read_rows`], for rows of i, j and a weight. A header may name them in another order.
pub fn read_triples(bytes: &[u8]) -> Result<Vec<[i64; 3]>, Error> {
    let Sheet { header, rows, .. } = Sheet::read(bytes)?.unambiguous()?;
    if rows[0].len() != 3 {
        return Err(Error(format!("expected rows of i, j and F[i][j], not of {} values", rows[0].len())));
    }
    let named = |names: &[&str]| header.iter().position(|name| names.contains(&name.as_str()));
    let [i, j] = match (named(&["i", "row"]), named(&["j", "col", "column"])) {
        (Some(i), Some(j)) if header.len() == 3 => [i, j],
        _ => [0, 1],
    };
    Ok(rows.iter().map(|row| [row[i], row[j], row[3 - i - j]]).collect())
}

/// At least one row, all of one length that is not zero.
struct Sheet {
    /// The lower-case cells of the last line of words above the rows.
    header: Vec<String>,
    rows: Vec<Vec<i64>>,
    is_csv: bool,
}

impl Sheet {
    fn read(bytes: &[u8]) -> Result<Sheet, Error> {
        let text = decode(bytes)?;
        let is_csv = !text.trim_start().starts_with(['[', '{']);
        let (header, rows) = if is_csv { csv_rows(&text)? } else { (Vec::new(), json_rows(&text)?) };
        let Some((start, first)) = rows.first().filter(|(_, first)| !first.is_empty()) else {
            return Err(Error("it holds no row of integers".into()));
        };
        if let Some((place, row)) = rows.iter().find(|(_, row)| row.len() != first.len()) {
            return Err(Error(format!("{place} has {} values, but {start} has {}", row.len(), first.len())));
        }
        Ok(Sheet { header, rows: rows.into_iter().map(|(_, row)| row).collect(), is_csv })
    }

    /// pandas heads unnamed columns with their numbers, which would pass for a row of data.
    fn unambiguous(self) -> Result<Sheet, Error> {
        let counts = self.rows[0].len() > 2 && self.rows[0].iter().copied().eq(0..self.rows[0].len() as i64);
        if counts && self.is_csv && self.rows.len() > 1 && self.header.is_empty() {
            let fault = "the first row, 0, 1, 2 and so on, could be a header: delete it, or if it is data, \
                put a line of words above it";
            return Err(Error(fault.into()));
        }
        Ok(self)
    }
}

/// A row, and what to call it in a message.
type Row = (String, Vec<i64>);

fn json_rows(text: &str) -> Result<Vec<Row>, Error> {
    if text.trim_start().starts_with('{') {
        return Err(Error("expected a JSON list of integers, or of rows, but this is an object".into()));
    }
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

/// The header's cells, and the rows.
fn csv_rows(text: &str) -> Result<(Vec<String>, Vec<Row>), Error> {
    let mut grid = Grid::new(text, is_heading);
    grid.reclaim_rows(|_| false)?;
    let row = |&(line, number): &(&str, usize)| {
        let cells = grid.cells(line)?;
        let values = cells.iter().zip(1..).map(|(cell, column)| {
            let value = match cell.is_empty() {
                true => Err("the value is missing".into()),
                false => integer::parse(cell),
            };
            value.map_err(|fault| Error(format!("line {number}, column {column}: {fault}")))
        });
        Ok((format!("line {number}"), values.collect::<Result<_, Error>>()?))
    };
    Ok((grid.cells(&grid.heading().to_lowercase())?, grid.lines.iter().map(row).collect::<Result<_, Error>>()?))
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
