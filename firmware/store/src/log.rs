//! The records of a log.
//!
//! A record is its text's length as a little-endian u32, a nonce, the encrypted text and a tag,
//! padded to whole sectors. No write touches a sector that the current root vouches for.

use alloc::vec::Vec;

use zeroize::Zeroizing;

use crate::changes::{self, Change, Entries};
use crate::cipher::{self, Key, NONCE_BYTES, TAG_BYTES, Tag};
use crate::root::Root;
use crate::{Error, SECTOR, Store};

const HEADER_BYTES: usize = size_of::<u32>() + NONCE_BYTES;

pub fn record_bytes(text: usize) -> usize {
    (HEADER_BYTES + text + TAG_BYTES).next_multiple_of(SECTOR)
}

pub fn total<'a>(changes: impl Iterator<Item = Change<'a>>) -> usize {
    changes.map(changes::bytes).sum()
}

/// `identity` is that one's digest in version 1, and otherwise empty.
pub fn key(master: &Key, root: &Root, identity: &[u8]) -> Key {
    cipher::hmac(master, &[b"log", &root.generation, identity]).into()
}

/// Writes a record after those of `root`, and gives the root that would commit it.
pub fn append<'a>(
    store: &mut Store,
    master: &Key,
    mut root: Root,
    changes: impl Iterator<Item = Change<'a>> + Clone,
) -> Result<Root, Error> {
    let (text, nonce) = (total(changes.clone()), store.random().array());
    let mut record = Zeroizing::new(Vec::with_capacity(record_bytes(text)));
    record.extend((text as u32).to_le_bytes().into_iter().chain(nonce));
    changes::encode(changes, &mut record)?;
    root.last_tag = cipher::seal(&key(master, &root, &[]), nonce, &root.last_tag, &mut record[HEADER_BYTES..]);
    record.extend(root.last_tag);
    record.resize(record_bytes(text), 0);
    store.partition.write(store.partition.log(root.second_log).start + u64::from(root.sectors), &record)?;
    root.sectors += (record.len() / SECTOR) as u32;
    Ok(root)
}

pub fn read(key: &Key, mut log: &mut [u8], last_tag: Tag) -> Option<Entries> {
    let (mut entries, mut previous) = (Entries::new(), Tag::default());
    while let Some(&length) = log.first_chunk() {
        // A longer one could wrap a 32-bit size.
        let length = Some(u32::from_le_bytes(length) as usize).filter(|&length| length <= log.len())?;
        let record = log.split_off_mut(..record_bytes(length))?;
        let (&mut nonce, rest) = record[size_of::<u32>()..].split_first_chunk_mut()?;
        let (text, rest) = rest.split_at_mut(length);
        let tag = *rest.first_chunk()?;
        cipher::open(key, nonce, &previous, text, tag).then_some(())?;
        changes::replay(text, &mut entries)?;
        previous = tag;
    }
    (previous == last_tag).then_some(entries)
}
