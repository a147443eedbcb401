//! The files of functional encryption for quadratic functions.

use std::path::Path;

use anyhow::Result;
use scotopic_schemes::qf::{Ciphertext, Matrix};

use crate::csv::CsvArgs;
use crate::{files, output};

/// `rows` is the number that it should have, if that is known.
pub fn read_matrix(path: &Path, csv: &CsvArgs, rows: Option<usize>) -> Result<Matrix> {
    let table = csv.integers(path, |shape| Some(shape[0]) == rows)?;
    files::in_file(path, Matrix::from_rows(&Vec::from_iter(table.rows())))
}

/// For a key that is stored with the policy of its file.
pub fn note_variable_time() {
    output::note("note: a key is variable-time, so timing can show something of it; --constant-time prevents that");
}

pub fn read_ciphertext(path: &Path) -> Result<Ciphertext> {
    files::parse(path, |bytes| Ciphertext::from_bytes(bytes.to_vec()))
}
