//! Named values, and changes to them as bytes.
//!
//! A change is the name's length in a byte, the name, the value's length as a little-endian u32, and
//! the value. A length of all ones removes the name.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use crate::Error;

pub const MAX_NAME_BYTES: usize = u8::MAX as usize;
/// An entry takes more memory than its encoding shows, so their number is limited too.
pub const MAX_ENTRIES: usize = 1 << 14;
const REMOVAL: u32 = u32::MAX;

pub type Entries = BTreeMap<String, Zeroizing<Vec<u8>>>;
/// A name and its new value, or `None` to remove it.
pub type Change<'a> = (&'a str, Option<&'a [u8]>);

pub fn bytes((name, value): Change) -> usize {
    1 + name.len() + size_of::<u32>() + value.map_or(0, <[u8]>::len)
}

/// What these entries take of a card.
pub fn bytes_of(entries: &Entries) -> usize {
    creating(entries).map(bytes).sum()
}

/// The changes that make these entries from none.
pub fn creating(entries: &Entries) -> impl Iterator<Item = Change<'_>> + Clone {
    entries.iter().map(|(name, value)| (name.as_str(), Some(value.as_slice())))
}

/// Appends to `output`, which must have the room already, since growing would leave a copy behind.
pub fn encode<'a>(changes: impl Iterator<Item = Change<'a>>, output: &mut Vec<u8>) -> Result<(), Error> {
    for (name, value) in changes {
        output.push(name.len().try_into().map_err(|_| Error::Name)?);
        output.extend_from_slice(name.as_bytes());
        output.extend(value.map_or(REMOVAL, |value| value.len() as u32).to_le_bytes());
        output.extend_from_slice(value.unwrap_or_default());
    }
    Ok(())
}

pub fn apply((name, value): Change, entries: &mut Entries) {
    match value {
        Some(value) => entries.insert(name.into(), Vec::from(value).into()),
        None => entries.remove(name),
    };
}

/// The entries that encoded changes make from none.
pub fn entries_of(bytes: &[u8]) -> Option<Entries> {
    let mut entries = Entries::new();
    replay(bytes, &mut entries).map(|()| entries)
}

/// Applies encoded changes. Gives `None` if they are malformed, or make too many entries.
pub fn replay(mut bytes: &[u8], entries: &mut Entries) -> Option<()> {
    while let Some(&length) = bytes.split_off_first() {
        let name = str::from_utf8(bytes.split_off(..usize::from(length))?).ok()?;
        let value = match u32::from_le_bytes(bytes.split_off(..size_of::<u32>())?.try_into().ok()?) {
            REMOVAL => None,
            length => Some(bytes.split_off(..length as usize)?),
        };
        apply((name, value), entries);
        (entries.len() <= MAX_ENTRIES).then_some(())?;
    }
    Some(())
}
