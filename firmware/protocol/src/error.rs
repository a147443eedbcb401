use alloc::string::String;

use crate::Kind;
use crate::limits::{MAX_NAME_BYTES, MAX_RESULT_BOUND};

/// Why bytes are not the file they should be, or values cannot be written as one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("not a Scotopic binary file")]
    Magic,
    #[error("the file is truncated: it has {found} bytes and needs {expected}")]
    Truncated { expected: usize, found: usize },
    #[error("{0} unexpected bytes follow the file")]
    Trailing(usize),
    #[error("the file is of unknown kind {0}")]
    UnknownKind(u16),
    #[error("expected a {expected} file, but this is a {found} file")]
    WrongKind { expected: Kind, found: Kind },
    #[error("expected a {expected} file, but this is a {found} file")]
    WrongName { expected: &'static str, found: String },
    #[error("the file has format version {0}, which this release does not read")]
    Version(u16),
    #[error("the file is malformed: {0}")]
    Malformed(&'static str),
    #[error("{what} is {found}, outside the limits of {least} to {most}")]
    Limit { what: &'static str, found: usize, least: usize, most: usize },
    #[error("the result bound {0} exceeds the limit of 2^{bits}", bits = MAX_RESULT_BOUND.ilog2())]
    ResultBound(u64),
    #[error("a weight exceeds the file's weight bound of {0}")]
    WeightBound(u32),
    #[error("the file sets flags {0:#x}, which this release does not know")]
    Flags(u32),
    /// Names the entry by its position alone, because F may be secret.
    #[error("entry {index} of the key's matrix {fault}")]
    Entry { index: usize, fault: &'static str },
    #[error("a name is 1 to {MAX_NAME_BYTES} letters, digits, '.', '_' or '-', and starts with a letter or a digit")]
    Name,
    #[error("a token is 64 hex digits in lower case")]
    Token,
}

/// Passes `found` through if it lies in `least..=most`.
pub fn within(what: &'static str, found: usize, least: usize, most: usize) -> Result<usize, Error> {
    if (least..=most).contains(&found) {
        return Ok(found);
    }
    Err(Error::Limit { what, found, least, most })
}
