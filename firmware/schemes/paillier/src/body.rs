//! What the routes share in reading a request and writing its reply.

use alloc::format;
use alloc::vec::Vec;

use scotopic_compute::Error;
use scotopic_protocol::within;
use scotopic_secret::reveal;
use scotopic_wide::integer::is_below;
use scotopic_wide::{Array, Exponents};

use crate::files::{Content, Integer, Integers, Residues, Scalars};
use crate::limits::MAX_VALUES;

/// The length of an operation on two arrays, of which one may have a single value.
pub fn paired(a: usize, b: usize) -> Result<usize, Error> {
    if a == b || a == 1 || b == 1 {
        return results(a.max(b));
    }
    Err(Error::unprocessable("wrong_dimension", format!("one array has {a} values, and the other has {b}")))
}

/// The length of a reply, if a file can hold it.
pub fn results(count: usize) -> Result<usize, Error> {
    Ok(within("the number of results", count, 1, MAX_VALUES)?)
}

pub fn same_modulus(given: Integer, expected: Integer) -> Result<(), Error> {
    if given.equals(expected) {
        return Ok(());
    }
    Err(Error::unprocessable("wrong_key", "the files belong to different keys: their moduli differ"))
}

/// In constant time, unless it fails.
pub fn check_below(values: Integers, modulus: Integer) -> Result<(), Error> {
    let excess = values.iter().position(|value| !reveal(is_below(value.0, modulus.0)));
    excess.map_or(Ok(()), |index| {
        Err(Error::unprocessable("bad_value", format!("value {index} is not below the modulus")))
    })
}

/// A file of values that are below its modulus, and may be secret.
pub fn residues(file: &[u8], content: Content) -> Result<Residues<'_>, Error> {
    let residues = Residues::parse(file, content)?;
    check_below(residues.values, residues.modulus).map(|()| residues)
}

pub fn exponents(scalars: Scalars) -> Exponents {
    Exponents { bits: scalars.bits, size: scalars.values.size, bytes: scalars.values.bytes }
}

pub fn reply(content: Content, modulus: Integer, integers: &Array) -> Result<Vec<u8>, Error> {
    let size = Integers::size_for(modulus.bits() * if content == Content::Ciphertexts { 2 } else { 1 });
    Ok(Residues { content, modulus, values: Integers { size, bytes: &integers.to_bytes(size) } }.write()?)
}
