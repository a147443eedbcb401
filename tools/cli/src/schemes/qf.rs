//! The files of functional encryption for quadratic functions.

use std::path::Path;

use anyhow::Result;
use scotopic_schemes::qf::{Ciphertext, FunctionKey, Matrix};
use scotopic_text as text;

use crate::files;

pub fn read_matrix(path: &Path) -> Result<Matrix> {
    files::parse(path, |bytes| Matrix::from_rows(&text::read_rows(bytes)?))
}

/// The binary file of a function key in either form, with the constant-time policy if asked. Nothing removes that.
pub fn key_file(bytes: &[u8], constant_time: bool) -> Result<Vec<u8>> {
    let key = FunctionKey::from_bytes(bytes.to_vec())?;
    Ok(if constant_time { key.to_constant_time()? } else { key }.as_bytes().to_vec())
}

pub fn read_ciphertext(path: &Path) -> Result<Ciphertext> {
    files::parse(path, |bytes| Ciphertext::from_bytes(bytes.to_vec()))
}
