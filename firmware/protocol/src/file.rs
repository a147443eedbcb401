//! The envelope that every binary file shares.

use alloc::vec::Vec;
use core::fmt;

pub use crate::kind::Kind;
use crate::limits::{MAX_ELEMENT_BYTES, MAX_FILE_BYTES, MAX_NAMED_FILE_BYTES};
use crate::{Error, within};

/// The first bytes of every file.
pub const MAGIC: [u8; 8] = *b"SCOTOPIC";
/// The size of the header.
pub const HEADER_BYTES: usize = 64;
/// The first version, which is the only one of most kinds.
pub(crate) const VERSION: u16 = 1;
const NAME_BYTES: usize = 28;
const ALIGNMENT: usize = 16;

/// Names the set-up that a key or ciphertext belongs to. It catches mix-ups and proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetupId(pub [u8; 16]);

impl SetupId {
    /// The id of what another library made.
    pub const UNKNOWN: SetupId = SetupId([0; 16]);

    pub fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }

    /// Whether both ids are known and differ.
    pub fn conflicts_with(self, other: SetupId) -> bool {
        self.is_known() && other.is_known() && self != other
    }
}

impl fmt::Display for SetupId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// What every file says about its contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header<'a> {
    /// 1 to 28 ASCII letters, digits, `-` or `_`.
    pub curve: &'a str,
    /// The size of a field element: 32 or 48.
    pub element_bytes: usize,
    pub setup: SetupId,
}

impl Header<'_> {
    pub fn g1_bytes(&self) -> usize {
        2 * self.element_bytes
    }

    pub fn g2_bytes(&self) -> usize {
        4 * self.element_bytes
    }

    pub fn gt_bytes(&self) -> usize {
        12 * self.element_bytes
    }

    fn check(&self) -> Result<(), Error> {
        check_curve_name(self.curve)?;
        if ![32, MAX_ELEMENT_BYTES].contains(&self.element_bytes) {
            return Err(Error::Malformed("a field element must have 32 or 48 bytes"));
        }
        Ok(())
    }
}

/// Checks the form of a curve's name. A valid one needs no escaping in a URL, a log or JSON.
pub fn check_curve_name(name: &str) -> Result<(), Error> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    let valid = (1..=NAME_BYTES).contains(&name.len()) && name.bytes().all(plain);
    valid.then_some(()).ok_or(BAD_NAME)
}

const BAD_NAME: Error = Error::Malformed("the curve's name must be 1 to 28 letters, digits, '-' or '_'");
const BAD_LENGTH: Error = Error::Malformed("its length does not match its contents");

fn check_length(kind: Kind, length: usize) -> Result<usize, Error> {
    within(
        "the file's length",
        length,
        HEADER_BYTES,
        if kind == Kind::Named { MAX_NAMED_FILE_BYTES } else { MAX_FILE_BYTES },
    )
}

/// Whether `bytes` is one of these files, or the start of one.
#[inline]
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || MAGIC.starts_with(bytes)
}

/// The kind and the whole length of the file that `bytes` starts with, from its header alone.
pub fn peek(bytes: &[u8]) -> Result<(Kind, usize), Error> {
    envelope(bytes).map(|(kind, _, length)| (kind, length))
}

/// The kind, the version and the whole length.
pub(crate) fn envelope(bytes: &[u8]) -> Result<(Kind, u16, usize), Error> {
    if !is_binary(bytes) {
        return Err(Error::Magic);
    }
    let header = bytes.get(MAGIC.len()..HEADER_BYTES);
    let mut fields = Reader(header.ok_or(Error::Truncated { expected: HEADER_BYTES, found: bytes.len() })?);
    let code = u16::from_le_bytes(fields.array()?);
    let kind = Kind::decode(code).ok_or(Error::UnknownKind(code))?;
    match (kind, u16::from_le_bytes(fields.array()?)) {
        (Kind::Named, version) | (Kind::Features, version @ (2 | 3)) | (_, version @ VERSION) => {
            Ok((kind, version, check_length(kind, fields.count()?)?))
        }
        (_, other) => Err(Error::Version(other)),
    }
}

/// Takes the first file off `bytes`: its kind, the file, and what follows it.
pub fn split(bytes: &[u8]) -> Result<(Kind, &[u8], &[u8]), Error> {
    let (kind, length) = peek(bytes)?;
    let (file, rest) =
        bytes.split_at_checked(length).ok_or(Error::Truncated { expected: length, found: bytes.len() })?;
    Ok((kind, file, rest))
}

/// Checks that `bytes` is exactly one file of this kind, and returns its header and its body.
pub fn open(bytes: &[u8], expected: Kind) -> Result<(Header<'_>, Reader<'_>), Error> {
    let (found, file, rest) = split(bytes)?;
    if found != expected {
        return Err(Error::WrongKind { expected, found });
    }
    if !rest.is_empty() {
        return Err(Error::Trailing(rest.len()));
    }
    if !file.len().is_multiple_of(ALIGNMENT) {
        return Err(BAD_LENGTH);
    }
    let mut reader = Reader(file);
    reader.take(16)?;
    let mut name: &[u8] = reader.take(NAME_BYTES)?;
    while let [start @ .., 0] = name {
        name = start;
    }
    let header = Header {
        curve: str::from_utf8(name).map_err(|_| BAD_NAME)?,
        element_bytes: reader.count()?,
        setup: SetupId(reader.array()?),
    };
    header.check()?;
    Ok((header, reader))
}

/// Writes a file whose body is `parts`, one after the other, in a single allocation.
pub fn write(kind: Kind, header: Header<'_>, parts: &[&[u8]]) -> Result<Vec<u8>, Error> {
    write_version(kind, VERSION, header, parts)
}

/// As [`write`], for a kind that has later versions.
pub fn write_version(kind: Kind, version: u16, header: Header<'_>, parts: &[&[u8]]) -> Result<Vec<u8>, Error> {
    write_with_room(kind, version, header, parts, 0)
}

/// As [`write_version`], with `room` zeros after the parts, for the caller to fill.
pub fn write_with_room(
    kind: Kind,
    version: u16,
    header: Header<'_>,
    parts: &[&[u8]],
    room: usize,
) -> Result<Vec<u8>, Error> {
    header.check()?;
    let body = room + parts.iter().map(|part| part.len()).sum::<usize>();
    let length = check_length(kind, (HEADER_BYTES + body).next_multiple_of(ALIGNMENT))?;
    let mut file = Vec::with_capacity(length);
    file.extend(MAGIC);
    file.extend((kind as u16).to_le_bytes());
    file.extend(version.to_le_bytes());
    file.extend((length as u32).to_le_bytes());
    file.extend(header.curve.bytes());
    file.resize(16 + NAME_BYTES, 0);
    file.extend((header.element_bytes as u32).to_le_bytes());
    file.extend(header.setup.0);
    parts.iter().for_each(|part| file.extend_from_slice(part));
    file.resize(length, 0);
    Ok(file)
}

/// The 16 bytes that open most bodies: a count, then zeros.
pub fn count_block(count: usize) -> [u8; 16] {
    u128::from(count as u32).to_le_bytes()
}

/// The unread part of a file.
#[derive(Debug)]
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..length).ok_or(BAD_LENGTH)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        self.take(N)?.try_into().map_err(|_| BAD_LENGTH)
    }

    /// A 32-bit count.
    pub fn count(&mut self) -> Result<usize, Error> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    /// Reads what [`count_block`] wrote, which must be 1 to `most`.
    pub fn count_block(&mut self, what: &'static str, most: usize) -> Result<usize, Error> {
        let count = within(what, self.count()?, 1, most)?;
        self.reserved(12)?;
        Ok(count)
    }

    /// Bytes that must be zero.
    pub fn reserved(&mut self, length: usize) -> Result<(), Error> {
        match self.take(length)?.iter().fold(0, |all, byte| all | byte) {
            0 => Ok(()),
            _ => Err(Error::Malformed("reserved bytes are not zero")),
        }
    }

    /// Checks that only padding is left.
    pub fn finish(mut self) -> Result<(), Error> {
        match self.0.len() {
            padding @ ..ALIGNMENT => self.reserved(padding),
            _ => Err(BAD_LENGTH),
        }
    }
}

/// Cuts `bytes` in two. Views call it on lengths that they have checked, and it cannot panic.
pub(crate) fn cut(bytes: &[u8], at: usize) -> (&[u8], &[u8]) {
    bytes.split_at(at.min(bytes.len()))
}

/// Refuses to write a point of the wrong size.
pub(crate) fn sized(point: &[u8], length: usize) -> Result<&[u8], Error> {
    match point.len() == length {
        true => Ok(point),
        false => Err(Error::Malformed("a point has the wrong size")),
    }
}
