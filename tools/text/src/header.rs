//! Where a table's rows begin: below any titles, its header, and a row of units.
//!
//! When in doubt a line counts as a row, so that it is refused for its text and not lost.

use std::collections::HashSet;

use crate::lines::{Line, lines};
use crate::names::{composed, folded};
use crate::{Error, Numeral, Options, refuse};

const NOT_NAMES: &str = "na n/a nan null none nil inf infinity missing unknown tbd err error true false";
const QUALIFIERS: &str = "about approx approx. around ca. circa over under";
const LONG_UNITS: &str = "count days euro euros feet grams hours inch inches kcal meters metres miles minutes mmhg \
    months percent seconds units weeks years";

pub(crate) fn is_one_of(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

pub(crate) fn is_number(cell: &str) -> bool {
    Numeral::guess(cell).is_some()
}

/// Whether a cell is more likely text than a number, a mistyped one or the mark of a missing one.
pub(crate) fn is_word(cell: &str) -> bool {
    let core = cell.trim_matches(|c: char| !c.is_alphanumeric());
    let is_spreadsheet_error = cell.starts_with('#') && !cell.contains(char::is_lowercase);
    let has_lookalikes = core.len() > 1 && is_number(&core.replace(['O', 'o'], "0").replace(['I', 'l'], "1"));
    // A letter and up to two digits are a name, such as x1 or V12.
    let has_stray_letter = (core.strip_prefix(char::is_alphabetic))
        .is_some_and(|rest| rest.len() > 2 && rest.starts_with(char::is_numeric) && is_number(rest));
    let is_rough = core.split_once(' ').is_some_and(|(word, rest)| is_one_of(QUALIFIERS, word) && is_number(rest));
    core.starts_with(char::is_alphabetic)
        && !(is_spreadsheet_error || has_lookalikes || has_stray_letter || is_rough || is_one_of(NOT_NAMES, core))
}

fn is_units(line: &Line) -> bool {
    let is_unit = |cell: &str| {
        let is_short = is_word(cell) && (cell.chars().count() <= 3 || cell.contains(['/', '°']));
        let is_bracketed = cell.starts_with(['(', '[']) && !cell.contains(char::is_numeric);
        is_short || is_bracketed || is_one_of(LONG_UNITS, cell) || is_one_of("% $ € £ °", cell)
    };
    line.cells().any(is_unit) && line.cells().all(|cell| is_unit(cell) || is_one_of(" - unit", cell))
}

#[derive(Default)]
pub(crate) struct Header {
    /// One for each column, or none.
    pub names: Vec<String>,
    pub width: usize,
    /// The offset in the text from which lines are rows.
    pub rows_from: usize,
    pub notes: Vec<String>,
}

/// The first lines of a file, without the empty ones.
pub(crate) struct Top<'a> {
    pub lines: Vec<Line<'a>>,
    separator: u8,
    /// Which columns mostly hold numbers, for a row of the commonest length.
    numeric: Vec<bool>,
    /// The names that the caller expects in the header, folded.
    known: HashSet<String>,
    says_header: Option<bool>,
    takes_words: bool,
}

impl<'a> Top<'a> {
    pub fn new(lines: Vec<Line<'a>>, separator: u8, options: &Options) -> Result<Top<'a>, Error> {
        let mut rows = Vec::from_iter(lines.iter().filter(|line| line.cells().any(is_number)));
        if rows.is_empty() && options.takes_words {
            rows.extend(&lines);
        }
        let lengths = Vec::from_iter(rows.iter().map(|row| row.filled()));
        let Some(&width) = lengths.iter().max_by_key(|&length| lengths.iter().filter(|&l| l == length).count()) else {
            let last = lines.last().map_or("", |line| line.text);
            refuse!(
                "it holds no row of numbers{}",
                if last.is_empty() { "".into() } else { format!(", only text such as {}", crate::excerpt(last)) }
            )
        };
        rows.retain(|row| row.filled() == width);
        let numeric = |column| 2 * rows.iter().filter(|row| is_number(row.cell(column))).count() >= rows.len();
        let numeric = (0..width).map(numeric).collect();
        let given = [options.names, options.columns, options.ignored].into_iter().flatten().map(String::as_str);
        let known =
            given.chain(options.label).filter(|name| !name.is_empty() && !is_number(name)).map(folded).collect();
        Ok(Top { lines, separator, numeric, known, says_header: options.header, takes_words: options.takes_words })
    }

    fn values<'b>(&'b self, line: &'b Line) -> impl Iterator<Item = &'b str> {
        (0..self.numeric.len()).filter(|&column| self.numeric[column]).map(|column| line.cell(column))
    }

    fn is_known(&self, line: &Line) -> bool {
        line.cells().any(|cell| self.known.contains(&folded(cell)))
    }

    /// Whole or damaged. Words where the first number belongs begin a title, such as "Harvest, 2024".
    fn is_row(&self, line: &Line) -> bool {
        let is_titled = self.numeric[0] && (is_word(line.cell(0)) || line.comment().is_some());
        line.filled() == self.numeric.len() && self.values(line).any(is_number) && !is_titled
    }

    fn could_be_header(&self, line: &Line) -> bool {
        let is_wide = line.filled() > 1 || self.numeric.len() == 1 || self.has_row_names(line);
        let has_words = self.values(line).any(is_word) || line.cell(0).is_empty() && line.cells().any(is_word);
        let is_vouched_for = self.says_header == Some(true) || self.is_known(line);
        is_wide && (is_vouched_for || has_words) && !self.values(line).any(is_number)
    }

    /// R gives its column of row names no place in the header.
    fn has_row_names(&self, header: &Line) -> bool {
        let last = &self.lines[self.lines.len() - 1];
        let are_quoted = header.text.starts_with('"') && last.text.starts_with('"') && !last.text.ends_with('"');
        let are_counted = self.lines.iter().rev().take(2).map(|row| row.cell(0).parse::<usize>().ok());
        let are_counted = matches!(Vec::from_iter(are_counted)[..], [Some(b), Some(a)] if b.checked_sub(a) == Some(1));
        let is_plain = header.count() > 1 && self.separator != b' ' && (are_counted || !self.numeric[0]);
        header.count() + 1 == last.count() && header.count() + 1 == self.numeric.len() && (are_quoted || is_plain)
    }

    fn is_prose(&self, line: &Line) -> bool {
        let is_spaced = line.text.contains(", ") && !self.lines[self.lines.len() - 1].text.contains(", ");
        line.comment().is_some() || is_spaced || self.separator == b' ' && !line.text.starts_with('"')
    }

    /// Which of the lines above the first row names the columns: the first that could, and is no title.
    fn find(&self, above: &[Line]) -> Option<usize> {
        let candidates = Vec::from_iter((0..above.len()).filter(|&index| self.could_be_header(&above[index])));
        let is_outranked = |index: usize, later: usize| {
            let (line, later) = (&above[index], &above[later]);
            let names: HashSet<_> = line.cells().filter(|cell| !cell.is_empty()).collect();
            let is_partial = names.len() + usize::from(line.cell(0).is_empty()) < self.numeric.len();
            let is_set_off = line.is_apart_from(&above[index + 1]) || line.comment().is_some();
            let is_title = is_set_off || self.is_prose(line) && line.filled() != later.filled();
            let is_weak = is_partial || self.is_prose(line) && self.separator != b' ' || self.says_header == Some(true);
            !self.is_known(line) && (self.is_known(later) || is_title || is_weak && !is_units(later))
        };
        let wins = |&index: &usize| !candidates.iter().any(|&later| later > index && is_outranked(index, later));
        let index = candidates.iter().copied().find(wins)?;
        let line = &above[index];
        let fits = !self.is_prose(line) || line.filled() == self.numeric.len() || self.is_known(line);
        (fits && line.comment().is_none()).then_some(index)
    }

    /// For a line with no header below it. A label with its values missing must not pass for one.
    fn is_title(&self, line: &Line, next: &Line) -> bool {
        let has_words = line.cells().flat_map(str::split_whitespace).any(is_word);
        let is_narrow = line.count() < self.numeric.len() && (self.numeric[0] || !self.values(line).any(is_number));
        let is_padded = line.filled() == 1 && is_word(line.cell(0)) && (self.numeric[0] || line.is_apart_from(next));
        let is_wide = self.is_prose(line) && line.filled() != self.numeric.len() && is_word(line.cell(0));
        line.comment().is_some() && !self.is_row(line) && !is_number(line.cell(0)[1..].trim())
            || has_words && (is_narrow || is_padded || is_wide)
    }

    /// The names in a comment, where NumPy's `savetxt` puts them.
    fn commented_names(&self, line: &Line) -> Option<Vec<String>> {
        let comment = line.comment().filter(|comment| !comment.contains(':') && self.numeric.len() > 1)?;
        [self.separator, b','].into_iter().find_map(|separator| {
            let names = lines(comment.trim(), separator).next()?;
            let is_likely = separator != b' ' || self.known.is_empty() || self.is_known(&names);
            (is_likely && names.filled() == self.numeric.len() && names.cells().any(is_word))
                .then(|| names.cells().map(composed).collect())
        })
    }

    /// Whether a first row with numbers in it is the header, as those of pandas and tables of years are.
    fn is_numeric_header(&self, first: usize, wanted: &[String], notes: &mut Vec<String>) -> Result<bool, Error> {
        let (line, below) = (&self.lines[first], &self.lines[first + 1..]);
        let recurs = |cell: &str| !is_number(cell) && below.iter().any(|row| row.cells().any(|other| other == cell));
        if below.is_empty() || self.says_header.is_some() || line.cells().any(|cell| !cell.is_empty() && recurs(cell)) {
            return Ok(!below.is_empty() && self.says_header == Some(true));
        }
        let whole = |line: &Line| -> Vec<i64> {
            let numbers = line.cells().filter(|cell| is_number(cell));
            numbers.map(|cell| cell.parse::<u16>().ok().map(i64::from)).collect::<Option<_>>().unwrap_or_default()
        };
        let are_years = |numbers: &[i64]| {
            let is_sorted = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
            !numbers.is_empty() && is_sorted && numbers.iter().all(|year| (1900..=2100).contains(year))
        };
        let numbers = whole(line);
        let counts = !numbers.is_empty() && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1);
        // A title above says that 0, 1, 2 are data, since pandas writes none.
        let from_zero = counts && numbers[0] == 0 && first == 0;
        let years = are_years(&numbers) && !are_years(&whole(&below[0]));
        let several = numbers.len() > 1;
        let has_wanted = !wanted.is_empty() && wanted.iter().all(|name| line.cells().any(|cell| cell == name));
        let has_words = line.cell(0).is_empty() || several && self.values(line).any(is_word);
        if has_wanted || self.is_known(line) || (from_zero || years) && has_words {
            return Ok(true);
        }
        let is_real = |cell: &str| Numeral::guess(cell).is_none_or(|number| !number.is_bare());
        let over_reals = below.iter().all(|row| self.values(row).all(is_real));
        let advice = "--header yes or no says which";
        if several && (from_zero || years) || over_reals && (from_zero || years || several && counts) {
            refuse!("line {} could be a header or a row of data; {advice}", line.number());
        }
        notes.extend(from_zero.then(|| format!("the 0 on line 1 is taken for data, not for pandas' header; {advice}")));
        Ok(false)
    }

    pub fn header(&self, wanted: &[String]) -> Result<Header, Error> {
        let (all, mut header) = (&self.lines[..], Header { width: self.numeric.len(), ..Header::default() });
        let above = &all[..all.iter().position(|line| self.is_row(line)).unwrap_or(all.len() - 1)];
        let titles = (0..above.len()).take_while(|&index| self.is_title(&all[index], &all[index + 1])).count();
        let index = match self.find(above) {
            None => self.is_numeric_header(titles, wanted, &mut header.notes)?.then_some(titles),
            found => found,
        };
        let Some(mut index) = index else {
            if let Some(last) = titles.checked_sub(1) {
                header.names = self.commented_names(&all[last]).unwrap_or_default();
                header.rows_from = all[titles].before.len();
            }
            header.width = header.width.max(all[titles].filled());
            return Ok(header);
        };
        let line = &all[index];
        header.names.extend(self.has_row_names(line).then(String::new));
        let count = line.filled().max(line.count().min(header.width));
        header.names.extend((0..count).map(|column| composed(line.cell(column))));
        header.width = header.names.len();
        // Short words beside missing numbers are a row.
        let is_measured = |line: &Line| !self.takes_words || self.values(line).any(|cell| !cell.is_empty());
        if let Some(units) = above.get(index + 1).filter(|line| is_units(line) && is_measured(line)) {
            header.notes.push(format!("line {} is taken for units, and left out", units.number()));
            index += 1;
        }
        header.rows_from = all[index].before.len() + all[index].text.len();
        Ok(header)
    }
}
