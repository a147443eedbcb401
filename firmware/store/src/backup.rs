//! Entries in a file, encrypted under a passphrase of its own.
//!
//! The header is `SCOTBACK`; the version and Argon2id's KiB and passes as little-endian u32; the
//! salt; and the nonce. The encrypted changes follow, and then a tag that covers the header too.

use alloc::vec::Vec;

use zeroize::Zeroizing;

use crate::changes::{self, Change, Entries};
use crate::cipher::{self, NONCE_BYTES, Salt, TAG_BYTES};
use crate::{Cost, Error, MAX_BYTES, Random, Recipe, Stretched};

pub const MAGIC: &[u8; 8] = b"SCOTBACK";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = MAGIC.len() + 3 * size_of::<u32>() + size_of::<Salt>() + NONCE_BYTES;
pub const MAX_FILE_BYTES: usize = HEADER_BYTES + MAX_BYTES + TAG_BYTES;

pub fn seal<'a>(
    entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    Stretched { key, recipe: Recipe { cost, salt } }: &Stretched,
    random: &Random,
) -> Result<Vec<u8>, Error> {
    let changes = entries.map(|(name, value)| -> Change { (name, Some(value)) });
    let nonce = random.array();
    let length = HEADER_BYTES + changes.clone().map(changes::bytes).sum::<usize>() + TAG_BYTES;
    let mut file = Zeroizing::new(Vec::with_capacity(length));
    let numbers = [VERSION, cost.memory_kib, cost.passes].map(u32::to_le_bytes);
    file.extend([&MAGIC[..], numbers.as_flattened(), salt, &nonce].concat());
    changes::encode(changes, &mut file)?;
    let (header, text) = file.split_at_mut(HEADER_BYTES);
    let tag = cipher::seal(key, nonce, header, text);
    file.extend(tag);
    Ok(core::mem::take(&mut *file))
}

/// Nothing else can be told without its passphrase.
pub fn recipe(file: &[u8]) -> Result<Recipe, Error> {
    let (numbers, rest) = file.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk::<12>).ok_or(Error::NotBackup)?;
    match [0, 1, 2].map(|i| u32::from_le_bytes(numbers.as_chunks().0[i])) {
        [VERSION, memory_kib, passes] => {
            let salt = rest.first_chunk().filter(|_| file.len() >= HEADER_BYTES + TAG_BYTES);
            Ok(Recipe { cost: Cost { memory_kib, passes }, salt: *salt.ok_or(Error::NotBackup)? })
        }
        [version, ..] => Err(Error::Version { what: "backup", version }),
    }
}

pub fn open(file: &[u8], passphrase: &Stretched) -> Result<Entries, Error> {
    let (header, rest) = file.split_first_chunk::<HEADER_BYTES>().ok_or(Error::NotBackup)?;
    let (&nonce, (text, &tag)) = header.last_chunk().zip(rest.split_last_chunk()).ok_or(Error::NotBackup)?;
    let mut text = Zeroizing::new(Vec::from(text));
    if !cipher::open(&passphrase.key, nonce, header, &mut text, tag) {
        return Err(Error::BackupSealed);
    }
    changes::entries_of(&text).ok_or(Error::NotBackup)
}
