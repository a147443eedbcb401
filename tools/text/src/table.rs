//! Tables of real numbers in CSV, perhaps with a column of labels.

use crate::{Error, Grid, excerpt, is_separator};

/// How far above the rows a header may stand.
const MAX_HEADER_LINES: usize = 4;

/// What to take from a file.
#[derive(Clone, Copy, Default)]
pub struct Columns<'a> {
    /// A name, a number from one, `first` or `last`.
    pub label: Option<&'a str>,
    /// The columns, if the file has a header. No names stand for all columns.
    pub names: &'a [String],
    /// Ends the message "it has no column x, which ...".
    pub names_from: &'a str,
}

pub struct Table<T> {
    /// Rows and columns.
    pub shape: [usize; 2],
    /// Row by row.
    pub values: Vec<T>,
    /// Each of these is empty if the file has none.
    pub names: Vec<String>,
    pub labels: Vec<String>,
}

/// Any number, with either decimal mark. It need not be finite.
pub fn number(cell: &str) -> Option<f64> {
    let cell = cell.trim_matches(['"', ' ']);
    cell.parse().or_else(|_| cell.replace(',', ".").replace('\u{2212}', "-").parse()).ok()
}

/// A line of words. One with a number among them is a row, so a mistyped row is refused, not skipped.
fn is_heading(line: &str) -> bool {
    let numbers = |cells: &mut dyn Iterator<Item = &str>| cells.filter(|cell| number(cell).is_some()).count();
    line.contains(char::is_alphabetic)
        && match line.contains(is_separator) {
            true => numbers(&mut line.split(is_separator)) == 0,
            false => {
                !line.trim_start_matches(['"', ' ', '-']).starts_with(char::is_numeric)
                    && (line.split_whitespace().count() < 3
                        || 2 * numbers(&mut line.split_whitespace()) < line.split_whitespace().count())
            }
        }
}

fn same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// The columns' names, if it has any. pandas heads unnamed columns with their numbers, which would pass for data.
fn take_header(
    grid: &mut Grid<'_>,
    label_column: Option<&str>,
    names: &[String],
) -> Result<Option<Vec<String>>, Error> {
    let first = grid.cells(grid.lines.first().ok_or_else(|| Error("it holds no row of numbers".into()))?.0)?;
    // A line that names a wanted column is the header, even above a line of units, or wider than the first row.
    let is_wanted = |cell: &String| names.iter().map(String::as_str).chain(label_column).any(|name| same(cell, name));
    for (line, _) in grid.headings.iter().rev().take(MAX_HEADER_LINES) {
        let cells = grid.cells(line)?;
        if (cells.len() > 1 || first.len() == 1) && cells.iter().any(is_wanted) {
            return Ok(Some(cells));
        }
    }
    let heading = grid.cells(grid.heading())?;
    if heading.len() == first.len() {
        return Ok(Some(heading));
    }
    let numbers: Vec<_> = first.iter().filter(|cell| number(cell).is_some()).collect();
    if grid.lines.len() == 1
        || numbers.is_empty()
        || !numbers.iter().zip(0..).all(|(cell, index)| **cell == index.to_string())
    {
        Ok(None)
    } else if first[0].is_empty()
        || label_column.is_some_and(|label| number(label).is_none() && first.iter().any(|cell| same(cell, label)))
    {
        grid.lines.remove(0);
        Ok(Some(first))
    } else if numbers.len() > 2 && grid.headings.is_empty() {
        let advice = "delete it, or if it is data, put a line of words above it";
        Err(Error(format!("the first row, 0, 1, 2 and so on, could be a header: {advice}")))
    } else {
        Ok(None)
    }
}

fn find_label(header: Option<&[String]>, count: usize, name: &str) -> Result<usize, Error> {
    let by_place = || match name {
        "first" => Some(0),
        "last" => Some(count - 1),
        _ => name.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < count),
    };
    let by_name =
        header.filter(|_| number(name).is_none()).and_then(|header| header.iter().position(|cell| same(cell, name)));
    let advice =
        || format!("it has no column {}; give a name from its header, first, last, or 1 to {count}", excerpt(name));
    by_name.or_else(by_place).ok_or_else(|| Error(advice()))
}

/// Notes which decimal marks a file uses, since a comma or a point may also part thousands.
#[derive(Default)]
struct Marks {
    point: bool,
    comma: bool,
    /// A comma that is not followed by three digits.
    decimal_comma: bool,
}

impl Marks {
    fn read<T>(&mut self, cell: &str, value: Option<T>) -> Result<T, String> {
        self.point |= cell.contains('.');
        if let Some((whole, fraction)) = cell.split_once(',') {
            self.comma = true;
            self.decimal_comma |= fraction.len() != 3 || whole.trim_start_matches('-') == "0";
        }
        match value {
            _ if cell.is_empty() => Err("the value is missing".into()),
            _ if self.point && self.comma => {
                Err("the file has both commas and points in its numbers; leave out thousands separators".into())
            }
            Some(value) => Ok(value),
            None => Err(format!("{} is not a number", excerpt(cell))),
        }
    }
}

/// Reads at most `most` values, a power of two. `value` gives a cell's, if it has one.
pub fn read_table<T>(
    text: &str,
    Columns { label: label_column, names, names_from }: Columns<'_>,
    most: usize,
    value: impl Fn(&str) -> Option<T>,
) -> Result<Table<T>, Error> {
    let mut grid = Grid::new(text, is_heading);
    grid.reclaim_rows(|cell| names.iter().any(|name| same(cell, name)))?;
    let header = take_header(&mut grid, label_column, names)?;
    let (start, count) = (grid.lines[0].1, header.as_ref().map_or(grid.cells(grid.lines[0].0)?.len(), Vec::len));
    let label = label_column.map(|name| find_label(header.as_deref(), count.max(1), name)).transpose()?;
    let columns: Vec<usize> = match &header {
        Some(header) if !names.is_empty() => {
            let place = |name: &String| {
                let missing = || Error(format!("it has no column {}, which {names_from}", excerpt(name)));
                header.iter().position(|cell| same(cell, name)).ok_or_else(missing)
            };
            names.iter().map(place).collect::<Result<_, _>>()?
        }
        // An unnamed first column is the index of pandas or R.
        Some(header) if ["", "Unnamed: 0"].contains(&header[0].as_str()) => {
            (1..count).filter(|&i| Some(i) != label).collect()
        }
        _ => (0..count).filter(|&i| Some(i) != label).collect(),
    };
    if grid.lines.len().saturating_mul(columns.len()) > most {
        return Err(Error(format!("it exceeds the limit of 2^{} values", most.ilog2())));
    }

    let (mut values, mut labels, mut marks) = (Vec::new(), Vec::new(), Marks::default());
    for &(line, number) in &grid.lines {
        let mut cells = grid.cells(line)?;
        // Empty cells at the end count as far as the table goes.
        if cells.len() < count
            && grid.delimiter.is_some_and(|delimiter| line.trim_end_matches([' ', '"']).ends_with(delimiter))
        {
            cells.resize(count, String::new());
        }
        if cells.len() != count || count == 0 {
            return Err(Error(format!(
                "line {number} has {} values, but the table from line {start} has {count} columns",
                cells.len()
            )));
        }
        for &column in &columns {
            let at = |fault| Error(format!("line {number}, column {}: {fault}", column + 1));
            values.push(marks.read(&cells[column], value(&cells[column])).map_err(at)?);
        }
        labels.extend(label.map(|column| cells.swap_remove(column)));
    }
    if marks.comma && !marks.decimal_comma {
        return Err(Error(
            "its commas could be decimal marks or thousands separators; write points, or digits alone".into(),
        ));
    }
    let names = header.map(|header| columns.iter().map(|&column| header[column].clone()).collect()).unwrap_or_default();
    Ok(Table { shape: [grid.lines.len(), columns.len()], values, names, labels })
}
