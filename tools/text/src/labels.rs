//! A file of labels, which may be words. Only their number shows whether it has a header.

use crate::header::is_word;
use crate::lines::{Line, json_rows, lines, separator};
use crate::names::composed;
use crate::{Error, Options, check_names, decode, excerpt, refuse};

const MAX_HEADINGS: usize = 8;

/// Reads `count` labels from one column or one row, in CSV or JSON.
pub fn read_labels(bytes: &[u8], options: &Options, count: usize) -> Result<Vec<String>, Error> {
    let (text, mut labels) = (decode(bytes)?, Vec::new());
    let is_json = json_rows(&text, 2 * count + MAX_HEADINGS, |cells| {
        labels.extend(cells.iter().map(|&cell| composed(&serde_json::from_str(cell).unwrap_or(cell.to_owned()))));
        Ok(())
    })?;
    if !is_json {
        labels = from_csv(&text, options, count)?;
    }
    if labels.len() != count {
        refuse!("there are {count} samples but {} labels; --header yes skips a header", labels.len());
    }
    check_names(&labels).map(|()| labels)
}

fn from_csv(text: &str, options: &Options, count: usize) -> Result<Vec<String>, Error> {
    let is_one_line = !text.trim().contains(['\r', '\n']);
    let separator = if is_one_line && count > 1 && !text.contains([',', ';', '\t', '|']) {
        b' '
    } else {
        Some(separator(text)?).filter(|&found| found != b' ').unwrap_or(b',')
    };
    let all = || lines(text, options.separator.unwrap_or(separator));
    let total = all().enumerate().filter(|(_, line)| line.filled() > 0).last().map_or(0, |(last, _)| last + 1);
    if let Some(row) = all().take(total).last().filter(|row| total < count && row.filled() > 2 || total == 1) {
        return Ok(row.cells().map(composed).collect());
    }
    let headings = Vec::from_iter(all().take(total.saturating_sub(count).min(MAX_HEADINGS)));
    let column = usize::from(headings.last().is_some_and(|header| header.cell(0).is_empty() && header.filled() == 2));
    let label = |line: Line| match line.check_quotes().map(|()| line.filled()) {
        Ok(filled) if filled > column + 1 => {
            refuse!("labels need a file of one column, and this has the row {}", excerpt(line.text))
        }
        other => other.map(|_| composed(line.cell(column))),
    };
    let labels = all().take(total).skip(headings.len()).map(label).collect::<Result<Vec<_>, _>>()?;
    let is_heading = |line: &Line| {
        let is_name = is_word(line.cell(0)) && !labels.iter().any(|label| label == line.cell(0));
        is_name || line.cell(0).is_empty() || line.comment().is_some() || options.header == Some(true)
    };
    Ok(headings.iter().filter(|line| !is_heading(line)).map(|line| line.cell(0).into()).chain(labels.clone()).collect())
}
