//! Users' data. A file's contents tell its format, and gzip may wrap any.

mod csv;
mod idx;
mod npy;
mod picture;

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

use flate2::bufread::MultiGzDecoder;
use scotopic_text as text;

use crate::Error;

/// The limit on a file, after any unpacking.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_VALUES: usize = 1 << 28;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Finite numbers, in row-major order.
#[derive(Debug, PartialEq)]
pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

pub(crate) struct Table {
    pub array: Array,
    /// Each of these is empty if the file has none.
    pub names: Vec<String>,
    pub labels: Vec<String>,
    /// What was done to a picture to make it fit.
    pub note: Option<String>,
}

/// What to take from a file.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wanted<'a> {
    pub label_column: Option<&'a str>,
    /// The columns, if CSV has a header. No names stand for all columns.
    pub names: &'a [String],
    /// Pictures need it.
    pub features: Option<usize>,
    pub invert: bool,
}

fn unpacked(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Ok(bytes.into());
    }
    let mut contents = Vec::new();
    match MultiGzDecoder::new(bytes).take(MAX_FILE_BYTES + 1).read_to_end(&mut contents) {
        Ok(length) if length as u64 <= MAX_FILE_BYTES => Ok(contents.into()),
        Ok(_) => Err(Error::Data("unpacked, it exceeds the limit of 1 GiB".into())),
        Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => Err(Error::Data("it is truncated".into())),
        Err(cause) => Err(Error::Data(format!("it cannot be unpacked: {cause}"))),
    }
}

/// `None` for what may be CSV.
fn array(bytes: &[u8]) -> Result<Option<Array>, Error> {
    let array = if bytes.starts_with(npy::MAGIC) {
        npy::parse(bytes)?
    } else if bytes.starts_with(&[0, 0]) {
        idx::parse(bytes)?
    } else if bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::Data(
            "it is a zip archive, as .npz and .xlsx files are; save one array as .npy or CSV".into(),
        ));
    } else {
        let text =
            text::decode(bytes).map_err(|_| Error::Data("it is not IDX, .npy, CSV, JSON, PNG or JPEG".into()))?;
        if !text.trim_start().starts_with(['[', '{']) {
            return Ok(None);
        }
        json(&text)?
    };
    match array.values.iter().position(|value| !value.is_finite()) {
        Some(index) => Err(Error::Data(format!("value {index}, counting from 0, is not a finite number"))),
        None => Ok(Some(array)),
    }
}

fn json(text: &str) -> Result<Array, Error> {
    let invalid = |cause| Error::Data(format!("it is not a JSON list of numbers, or of rows: {cause}"));
    if !text.trim_start()[1..].trim_start().starts_with('[') {
        let values: Vec<f32> = serde_json::from_str(text).map_err(invalid)?;
        return Ok(Array { shape: vec![values.len()], values });
    }
    let rows: Vec<Vec<f32>> = serde_json::from_str(text).map_err(invalid)?;
    match rows.iter().position(|row| row.len() != rows[0].len()) {
        Some(row) => {
            Err(Error::Data(format!("row {} has {} values, but row 1 has {}", row + 1, rows[row].len(), rows[0].len())))
        }
        None => Ok(Array { shape: vec![rows.len(), rows[0].len()], values: rows.concat() }),
    }
}

pub(crate) fn table(bytes: &[u8], wanted: Wanted<'_>) -> Result<Table, Error> {
    let bytes = unpacked(bytes)?;
    let (array, note) = if picture::is_one(&bytes) {
        let features =
            wanted.features.ok_or_else(|| Error::Data("it is a picture; this takes IDX, .npy, CSV or JSON".into()))?;
        let (values, note) = picture::pixels(&bytes, features, wanted.invert)?;
        (Array { shape: vec![1, features], values }, note)
    } else if wanted.invert {
        return Err(Error::Data("only a picture can be inverted".into()));
    } else {
        let Some(array) = array(&bytes)? else { return csv::parse(&text::decode(&bytes)?, wanted) };
        (array, None)
    };
    match wanted.label_column {
        Some(_) => Err(Error::Data("only CSV has a column of labels".into())),
        None => Ok(Table { array, names: Vec::new(), labels: Vec::new(), note }),
    }
}

/// A label's text, with a number in one spelling.
pub(crate) fn label(text: &str) -> String {
    text::number(text)
        .filter(|number| number.is_finite())
        .map_or_else(|| text.into(), |number| (number + 0.0).to_string())
}

pub(crate) fn labels(bytes: &[u8], samples: usize) -> Result<Vec<String>, Error> {
    let bytes = unpacked(bytes)?;
    match array(&bytes)? {
        None => csv::labels(&text::decode(&bytes)?, samples),
        Some(Array { shape, values }) if matches!(shape[..], [_] | [_, 1]) => {
            Ok(values.iter().map(f32::to_string).collect())
        }
        Some(Array { shape, .. }) => Err(Error::Data(format!("its shape {shape:?} is not that of a list of labels"))),
    }
}
