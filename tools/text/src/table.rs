//! A table of numbers, with the names of its columns and the labels of its rows.

use crate::columns::{Columns, numbers_alone};
use crate::header::{Top, is_number, is_one_of};
use crate::lines::{Line, SAMPLE_LINES, json_rows, lines, separator};
use crate::names::composed;
use crate::numeral::Marks;
use crate::{Error, Mark, Numeral, Options, check_names, decode, positions, refuse};

const MAX_ROWS: usize = 1 << 24;
/// No separator at all.
const ONE_COLUMN: u8 = 0;

/// At least one row of at least one value.
#[derive(Clone, Debug, PartialEq)]
pub struct Table<T> {
    /// Rows and columns.
    pub shape: [usize; 2],
    /// Row by row.
    pub values: Vec<T>,
    /// One for each column, or none.
    pub names: Vec<String>,
    /// One for each row, or none.
    pub labels: Vec<String>,
    /// What was left out or assumed, for the user to hear of.
    pub notes: Vec<String>,
}

/// A cell of CSV, before it is read as a number.
pub struct Cell<'a> {
    /// Among the columns that are taken.
    pub column: usize,
    /// Empty if there is no header.
    pub name: &'a str,
    pub text: &'a str,
    /// Whether its column has no number in its first rows.
    pub is_among_words: bool,
}

/// Gives the value of a cell that it wants to read itself.
pub type Claim<'a, T> = &'a mut dyn FnMut(Cell) -> Option<T>;

impl<T> Table<T> {
    /// Reads at most `most` values from CSV, or from a JSON list of numbers or of rows.
    pub fn read(
        bytes: &[u8],
        options: &Options,
        most: usize,
        value: impl Fn(&Numeral) -> Result<T, Error>,
    ) -> Result<Table<T>, Error> {
        Table::read_mixed(bytes, options, most, value, &mut |_| None)
    }

    /// As [`Table::read`], for CSV that may also have words and missing values.
    pub fn read_mixed(
        bytes: &[u8],
        options: &Options,
        most: usize,
        value: impl Fn(&Numeral) -> Result<T, Error>,
        claim: Claim<T>,
    ) -> Result<Table<T>, Error> {
        let text = decode(bytes)?;
        let mut table = Table { shape: [0; 2], values: Vec::new(), names: vec![], labels: vec![], notes: vec![] };
        if !json_rows(&text, most, |cells| table.add_json(cells, &value))? {
            table.add_csv(&text, options, most, &value, claim)?;
        } else if options.label.is_some() || options.columns.len() + options.ignored.len() > 0 {
            refuse!("only CSV has columns to choose from");
        }
        if table.values.is_empty() {
            refuse!("it holds no row of numbers");
        }
        Ok(table)
    }

    fn add_json(&mut self, cells: &[&str], value: impl Fn(&Numeral) -> Result<T, Error>) -> Result<(), Error> {
        let [row, width] = [self.shape[0] + 1, if self.shape[0] == 0 { cells.len() } else { self.shape[1] }];
        if cells.len() != width {
            refuse!("row {row} has {} values, but row 1 has {width}", cells.len());
        }
        for (cell, column) in cells.iter().zip(1..) {
            let mut marks = Marks::new((!cell.starts_with('"')).then_some(Mark::Point));
            let read = marks.read(cell.trim_matches(['"', ' '])).and_then(|number| value(&number));
            let read = read.and_then(|value| marks.finish(None).map(|()| value));
            self.values.push(read.map_err(|fault| Error(format!("row {row}, value {column}: {fault}")))?);
        }
        self.shape = [row, width];
        Ok(())
    }

    fn add_csv(
        &mut self,
        text: &str,
        options: &Options,
        most: usize,
        value: impl Fn(&Numeral) -> Result<T, Error>,
        claim: Claim<T>,
    ) -> Result<(), Error> {
        let separator = settle_separator(text, options)?;
        let top = lines(text, separator).take(SAMPLE_LINES).filter(|line| line.filled() > 0);
        let mut top = Top::new(top.collect(), separator, options)?;
        top.lines.iter().try_for_each(Line::check_quotes)?;
        let mut header = top.header(options.names)?;
        let (rows_from, width) = (header.rows_from, header.width);
        // A comment has not the shape of a row, or in a single column no number.
        let is_row = move |line: &Line| {
            let is_shaped = |rest: &str| if width > 1 { line.filled() == width } else { is_number(rest.trim()) };
            line.before.len() >= rows_from && line.comment().is_none_or(is_shaped)
        };
        top.lines.retain(is_row);
        let columns = Columns::choose(&mut header, &top.lines, options)?;

        let (mut marks, mut empty, mut last) = (Marks::new(options.decimal_mark), None, None);
        for line in lines(text, separator).filter(is_row) {
            line.check_quotes()?;
            // Spreadsheets leave empty rows at the end, where they shift nothing.
            if line.filled() == 0 {
                empty = empty.or(Some(line));
                continue;
            } else if let Some(empty) = empty {
                refuse!("line {} is empty, between rows: its values are missing", empty.number());
            } else if line.count() < width || line.filled() > width {
                let count = if line.count() < width { line.count() } else { line.filled() };
                refuse!("line {} has {count} values, but the table has {width} columns", line.number());
            } else if self.values.len() + columns.values.len() > most || self.shape[0] == MAX_ROWS {
                refuse!("it exceeds the limit of {most} values, or of {MAX_ROWS} rows");
            }
            let at = |column: usize, fault: Error| {
                let has_numbers = top.lines.iter().any(|row| is_number(row.cell(column)));
                let advice = match self.shape[0] {
                    _ if !has_numbers && width > 1 && (top.lines.len() > 1 || !header.names.is_empty()) => {
                        "; --ignore-columns leaves a column out"
                    }
                    0 if header.names.is_empty() && !is_number(line.cell(column)) => {
                        "; if the line is the header, give --header yes"
                    }
                    _ => "",
                };
                Error(format!("line {}, column {}: {fault}{advice}", line.number(), column + 1))
            };
            if let Some(&column) =
                columns.texts.iter().find(|&&column| !options.takes_words && is_number(line.cell(column)))
            {
                return Err(at(column, Error("this is a number, below rows of text".into())));
            }
            for (place, &column) in columns.values.iter().enumerate() {
                let (name, text) = (header.names.get(column).map_or("", String::as_str), line.cell(column));
                let claimed = claim(Cell {
                    column: place,
                    name,
                    text,
                    is_among_words: columns.texts.binary_search(&column).is_ok(),
                });
                let read = claimed.map_or_else(|| marks.read(text).and_then(|number| value(&number)), Ok);
                self.values.push(read.map_err(|fault| at(column, fault))?);
            }
            self.labels.extend(columns.label.map(|column| composed(line.cell(column))));
            (self.shape, last) = ([self.shape[0] + 1, columns.values.len()], Some(line));
        }
        marks.finish(Some(separator).filter(|_| width > 1))?;
        last.filter(|_| self.shape[0] > 1).map_or(Ok(()), |last| check_not_total(&last, &top.lines))?;
        options.label.map_or(Ok(()), |_| check_names(&self.labels))?;

        self.notes = header.notes;
        if !numbers_alone(&header.names, &columns.values) {
            self.names = columns.values.iter().map(|&column| header.names[column].clone()).collect();
        }
        if columns.is_by_rows {
            let mut values = Vec::from_iter(self.values.drain(..).map(Some));
            let places = positions(options.names, &std::mem::take(&mut self.labels), options.names_from)?;
            self.values = places.into_iter().filter_map(|place| values[place].take()).collect();
            (self.shape, self.names) = ([1, self.values.len()], options.names.into());
        }
        Ok(())
    }

    /// The values of one row or one column.
    pub fn into_vector(self) -> Result<Vec<T>, Error> {
        match self.shape {
            [1, _] | [_, 1] => Ok(self.values),
            [rows, columns] => refuse!("expected one row or one column, but found {rows} rows of {columns} values"),
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[T]> {
        self.values.chunks(self.shape[1])
    }
}

/// One word above lines such as `1,5` is the header of one column, or the title of two.
fn settle_separator(text: &str, options: &Options) -> Result<u8, Error> {
    let found = separator(text)?;
    if options.separator.is_some() || !b", ".contains(&found) {
        return Ok(options.separator.unwrap_or(found));
    }
    let sample = lines(text, found).take(SAMPLE_LINES).filter(|line| line.comment().is_none());
    let sample = Vec::from_iter(sample);
    let (above, rows) =
        sample.split_at(sample.iter().rposition(|line| !is_number(line.text.trim())).map_or(0, |i| i + 1));
    let splits = |line: &Line| line.count() > 1;
    if !rows.iter().any(splits) {
        return Ok(found);
    }
    let is_headed = above.last().is_some_and(|line| !splits(line) && !line.is_apart_from(&rows[0]));
    match options.decimal_mark {
        Some(mark) if is_headed || mark == Mark::Comma && above.is_empty() && found == b',' => Ok(ONE_COLUMN),
        None if is_headed => refuse!(
            "line {} could be one number under a header, or several under a title; --decimal-mark point or comma \
             reads one column, and --separator several",
            rows.iter().find(|row| splits(row)).map_or(0, Line::number)
        ),
        _ => Ok(found),
    }
}

/// A sum at the foot of a sheet would pass for a row.
fn check_not_total(last: &Line, first_rows: &[Line]) -> Result<(), Error> {
    let is_total =
        |cell: &&str| is_one_of("total totals total: sum mean average", cell.rsplit(' ').next().unwrap_or(cell));
    let recurs = |cell| {
        first_rows.iter().any(|row| row.before.len() < last.before.len() && row.cells().any(|other| other == cell))
    };
    match last.cells().take(1).filter(is_total).find(|&cell| !recurs(cell)) {
        Some(cell) => {
            refuse!("line {} is called {cell:?}, and may sum the rows up; delete or rename it", last.number())
        }
        None => Ok(()),
    }
}
