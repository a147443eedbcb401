//! Which of a table's columns hold its values.

use std::collections::HashSet;

use crate::header::{Header, is_number, is_one_of, is_word};
use crate::lines::Line;
use crate::{Error, Options, excerpt, positions, refuse, share_a_name};

pub(crate) struct Columns {
    pub values: Vec<usize>,
    /// The one that was asked for, or else the text beside a single column of values.
    pub label: Option<usize>,
    /// Those that have no number in their first rows. Unless words are taken, they are left out.
    pub texts: Vec<usize>,
    /// Whether the caller's names are those of the rows, which then need ordering.
    pub is_by_rows: bool,
}

fn find(header: &Header, name: &str) -> Result<usize, Error> {
    let by_name = positions(&[name.into()], &header.names, "").ok().map(|places| places[0]);
    let by_place = match name {
        "first" => Some(0),
        "last" => Some(header.width - 1),
        _ => name.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|&place| place < header.width),
    };
    match if is_number(name) { by_place.or(by_name) } else { by_name.or(by_place) } {
        Some(column) => Ok(column),
        None => refuse!(
            "it has no column {}; give a name from its header, first, last, or 1 to {}",
            excerpt(name),
            header.width
        ),
    }
}

/// By its name alone, or by a name that could be one and values that count the rows.
fn is_identifier(name: &str, cells: &[&str]) -> bool {
    let last_word = name.rsplit(['_', ' ', '-', '.']).next().unwrap_or_default();
    let has_suffix =
        name.strip_suffix("Id").or(name.strip_suffix("ID")).is_some_and(|stem| stem.ends_with(char::is_lowercase));
    let counts =
        cells.len() > 1 && [0, 1].iter().any(|&from| cells.iter().zip(from..).all(|(cell, n)| cell.parse() == Ok(n)));
    let is_whole = cells.iter().all(|cell| cell.parse::<u64>().is_ok());
    is_whole && (is_one_of("id", last_word) || has_suffix || is_one_of("index idx level_0 rowid", name))
        || counts && is_one_of("# no no. nr nr. num number sample", name)
}

impl Columns {
    /// `rows` are the first ones. It adds a note for each column that it leaves out unasked.
    pub fn choose(header: &mut Header, rows: &[Line], options: &Options) -> Result<Columns, Error> {
        let find_all = |names: &[String]| names.iter().map(|name| find(header, name)).collect::<Result<Vec<_>, _>>();
        let label = options.label.map(|name| find(header, name)).transpose()?;
        let mut columns = Columns { values: find_all(options.columns)?, label, texts: Vec::new(), is_by_rows: false };
        let excluded: HashSet<_> = find_all(options.ignored)?.into_iter().chain(label).collect();
        let (names, rest) = (&header.names, Vec::from_iter((0..header.width).filter(|i| !excluded.contains(i))));
        let cells = |column: usize| Vec::from_iter(rows.iter().map(|row| row.cell(column)));
        let is_index = |&column: &usize| {
            names.get(column).is_some_and(|name| column == 0 && name.is_empty() || name.starts_with("Unnamed: 0"))
        };
        // In a single row, only its name tells a remark from a mistyped number.
        let is_text = |&column: &usize| {
            let (cells, is_remark) =
                (cells(column), |name| is_one_of("comment comments name note notes remark remarks", name));
            let is_likely = names.get(column).is_some_and(|name| rows.len() > 1 || is_remark(name));
            is_likely && !cells.iter().any(|cell| is_number(cell)) && cells.iter().any(|cell| is_word(cell))
        };
        if !columns.values.is_empty() {
            if label.is_some_and(|label| columns.values.contains(&label)) {
                refuse!("--columns includes the column of labels");
            }
            columns.texts = (0..header.width).filter(|column| options.takes_words && is_text(column)).collect();
            return Ok(columns);
        }
        columns.texts = rest.iter().copied().filter(|column| !is_index(column) && is_text(column)).collect();
        let is_value =
            |column: &usize| !is_index(column) && (options.takes_words || columns.texts.binary_search(column).is_err());
        columns.values = rest.iter().copied().filter(is_value).collect();

        let is_named = !numbers_alone(names, &columns.values) && !options.names.is_empty();
        let is_vector = columns.values.len() == 1 && !share_a_name(options.names, names);
        if is_named && !(is_vector && options.names.len() > 1) {
            let rest_names = Vec::from_iter(rest.iter().map(|&column| names[column].clone()));
            let places = positions(options.names, &rest_names, options.names_from);
            let places = places.map_err(|error| Error(format!("{error}; --columns takes others, in order")))?;
            (columns.values, columns.texts) = (places.into_iter().map(|place| rest[place]).collect(), Vec::new());
        } else if is_vector {
            let names_rows = |column: &usize| !is_value(column) && rows.iter().all(|row| is_word(row.cell(*column)));
            columns.label = label.or(rest.iter().copied().find(names_rows));
            columns.is_by_rows = options.names.len() > 1 && label.is_none() && columns.label.is_some();
        } else if let Some(&column) = columns.values.iter().find(|&&column| {
            names.get(column).is_some_and(|name| is_identifier(name, &cells(column))) && columns.values.len() > 1
        }) {
            let name = excerpt(&names[column]);
            refuse!(
                "the column {name} looks like an identifier; --ignore-columns leaves it out, and --columns takes it"
            );
        }
        let taken: HashSet<_> = columns.values.iter().collect();
        let left =
            Vec::from_iter(rest.iter().filter(|column| !taken.contains(column)).map(|&column| match &*names[column] {
                "" => "the unnamed index".into(),
                name => excerpt(name),
            }));
        let more = if left.len() > 8 { format!(" and {} more", left.len() - 8) } else { String::new() };
        header
            .notes
            .extend((!left.is_empty()).then(|| format!("left out: {}{more}", left[..left.len().min(8)].join(", "))));
        Ok(columns)
    }
}

/// Whether these columns have no names, or only the numbers from zero that pandas gives them.
pub(crate) fn numbers_alone(names: &[String], columns: &[usize]) -> bool {
    names.is_empty()
        || !columns.is_empty() && columns.iter().zip(0..).all(|(&column, n)| names[column].parse() == Ok(n))
}
