//! The files of schemes that have no curve. The header names each one's format, such as
//! `paillier-private-key`, so that a new format needs no new [`Kind`].

use alloc::string::ToString;
use alloc::vec::Vec;

use crate::file::{self, Reader, VERSION};
use crate::{Error, Header, Kind, SetupId};

/// Such a file has no field elements, and its header always has this in their place.
const ELEMENT_BYTES: usize = 32;

/// The header of a whole file of this kind, and `None` for a file of any other.
pub fn header(bytes: &[u8]) -> Result<Option<Header<'_>>, Error> {
    match file::peek(bytes)?.0 {
        Kind::Named => Ok(Some(file::open(bytes, Kind::Named)?.0)),
        _ => Ok(None),
    }
}

/// Checks that `bytes` is exactly one file of this name and of version 1, and returns its set-up and its body.
pub fn open<'a>(bytes: &'a [u8], expected: &'static str) -> Result<(SetupId, Reader<'a>), Error> {
    open_up_to(bytes, expected, VERSION).map(|(_, setup, body)| (setup, body))
}

/// As [`open`], for a format with the versions 1 to `newest`. It returns the file's version too.
pub fn open_up_to<'a>(
    bytes: &'a [u8],
    expected: &'static str,
    newest: u16,
) -> Result<(u16, SetupId, Reader<'a>), Error> {
    let (kind, version, _) = file::envelope(bytes)?;
    if kind != Kind::Named {
        return Err(Error::WrongName { expected, found: kind.to_string() });
    }
    match file::open(bytes, kind)? {
        (header, _) if header.curve != expected => Err(Error::WrongName { expected, found: header.curve.into() }),
        _ if !(1..=newest).contains(&version) => Err(Error::Version(version)),
        (Header { element_bytes: ELEMENT_BYTES, setup, .. }, body) => Ok((version, setup, body)),
        _ => Err(Error::Malformed("its header has the wrong element size")),
    }
}

/// Writes a file of version 1 whose body is `parts`, one after the other.
pub fn write(name: &'static str, setup: SetupId, parts: &[&[u8]]) -> Result<Vec<u8>, Error> {
    write_version(name, VERSION, setup, parts)
}

/// As [`write`], for any version.
pub fn write_version(name: &'static str, version: u16, setup: SetupId, parts: &[&[u8]]) -> Result<Vec<u8>, Error> {
    write_with_room(name, version, setup, parts, 0)
}

/// As [`file::write_with_room`].
pub fn write_with_room(
    name: &'static str,
    version: u16,
    setup: SetupId,
    parts: &[&[u8]],
    room: usize,
) -> Result<Vec<u8>, Error> {
    file::write_with_room(
        Kind::Named,
        version,
        Header { curve: name, element_bytes: ELEMENT_BYTES, setup },
        parts,
        room,
    )
}
