//! Users' data. A file's contents tell its format, and gzip may wrap any.

mod array;
mod idx;
mod npy;
mod picture;
mod words;

use std::borrow::Cow;
use std::io::{ErrorKind, Read};

pub(crate) use array::{Array, MAX_VALUES, Origin};
use flate2::bufread::MultiGzDecoder;
use scotopic_text::{self as text, Numeral, Options, Table};
pub(crate) use words::Mixed;
use words::Words;

use crate::{Error, Ground};

/// The limit on a file, after any unpacking.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// From here on, a 32-bit float does not hold every integer.
pub(crate) const EXACT: f32 = (1 << 24) as f32;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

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

/// `None` for what may be text.
fn binary(bytes: &[u8], mixed: Mixed) -> Result<Option<Array>, Error> {
    let array = if bytes.starts_with(npy::MAGIC) {
        npy::parse(bytes)?
    } else if bytes.starts_with(&[0, 0]) {
        idx::parse(bytes)?
    } else if bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::Data(
            "it is a zip archive, as .npz and .xlsx files are; save one array as .npy or CSV".into(),
        ));
    } else {
        return Ok(None);
    };
    match array.values.iter().position(|value| value.is_infinite() || value.is_nan() && mixed.is_none()) {
        Some(index) => Err(Error::Data(format!("value {index}, counting from 0, is not a finite number"))),
        None => Ok(Some(array)),
    }
}

/// A picture is fitted to the number of features and the ground of a `model`, and needs one.
pub(crate) fn array(
    bytes: &[u8],
    options: &Options,
    mixed: Mixed,
    model: Option<(usize, Option<Ground>)>,
) -> Result<Array, Error> {
    let bytes = unpacked(bytes)?;
    let array = if picture::is_one(&bytes) {
        let (features, ground) =
            model.ok_or_else(|| Error::Data("it is a picture; this takes IDX, .npy, CSV or JSON".into()))?;
        picture::pixels(&bytes, features, ground)?
    } else if let Some(array) = binary(&bytes, mixed)? {
        array
    } else {
        let value = |number: &Numeral| {
            Some(number.to_f64()? as f32)
                .filter(|value| value.is_finite())
                .ok_or_else(|| number.refusal("is too large"))
        };
        let (options, mut words) = (&Options { takes_words: !mixed.is_none(), ..*options }, Words::default());
        let Table { shape, values, names, labels, notes } =
            Table::read_mixed(&bytes, options, MAX_VALUES, value, &mut |cell| words.claim(mixed, cell))?;
        return Ok(Array { names, labels, notes, words: words.in_order(), ..Array::new(shape.into(), values) });
    };
    match options.label.is_some() || options.columns.len() + options.ignored.len() > 0 {
        true => Err(Error::Data("only CSV has columns to choose from".into())),
        false => Ok(array),
    }
}

pub(crate) fn labels(bytes: &[u8], options: &Options, samples: usize) -> Result<Vec<String>, Error> {
    let bytes = unpacked(bytes)?;
    match binary(&bytes, Mixed::NONE)? {
        None => Ok(text::read_labels(&bytes, options, samples)?),
        Some(Array { values, .. }) if values.iter().any(|value| value.abs() >= EXACT) => {
            Err(Error::Data("a label is 2^24 or more; save such labels as CSV".into()))
        }
        Some(Array { shape, values, .. }) if matches!(shape[..], [_] | [_, 1]) => {
            Ok(values.iter().map(|value| (value + 0.0).to_string()).collect())
        }
        Some(Array { shape, .. }) => Err(Error::Data(format!("its shape {shape:?} is not that of a list of labels"))),
    }
}

/// The numbers in this column of CSV, or else in a file that has only them.
pub(crate) fn targets(bytes: &[u8], options: &Options, column: Option<&str>) -> Result<Vec<f64>, Error> {
    let (bytes, columns) = (unpacked(bytes)?, Vec::from_iter(column.map(String::from)));
    let options = Options { columns: &columns, ignored: &[], ..*options };
    match binary(&bytes, Mixed::NONE)? {
        Some(array) => Ok(array.values.into_iter().map(f64::from).collect()),
        None => Ok(Table::read(&bytes, &options, MAX_VALUES, |number| number.to_f64())?.into_vector()?),
    }
}
