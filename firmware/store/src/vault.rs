//! The encrypted entries: a log of changes, which is rewritten into a second log when it grows long.
//!
//! A record is its text's length as a little-endian u32, a nonce, the encrypted text and a tag,
//! padded to whole sectors. No write touches a sector that the current root vouches for.

use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use crate::changes::{self, Change, Entries};
use crate::cipher::{self, Key, NONCE_BYTES, TAG_BYTES, Tag};
use crate::partition::ROOT_SLOTS;
use crate::root::{Root, SignedRoot};
use crate::slots::Slots;
use crate::{Cost, Error, Passphrase, Random, SECTOR, Store};

/// The most that the entries may take on any card, since they are also kept in memory.
pub const MAX_BYTES: usize = 32 << 20;
const HEADER_BYTES: usize = size_of::<u32>() + NONCE_BYTES;
/// A log may be this much longer than twice its entries, which bounds the time to unlock.
const SLACK_BYTES: usize = 1 << 20;
const DAMAGED: Error = Error::Damaged("its log does not decrypt, or its identity has been changed");

/// After a fault of the card it is unknown whether a change was made. Drop the vault then.
pub struct Vault {
    master: Key,
    slots: Slots,
    root: Root,
    entries: Entries,
    /// What the entries take as changes.
    bytes: usize,
}

fn record_bytes(text: usize) -> usize {
    (HEADER_BYTES + text + TAG_BYTES).next_multiple_of(SECTOR)
}

fn total<'a>(changes: impl Iterator<Item = Change<'a>>) -> usize {
    changes.map(changes::bytes).sum()
}

impl Store {
    /// The most bytes that the entries may take.
    pub fn capacity(&self) -> usize {
        let log = self.partition.log(false);
        ((log.end - log.start - 1).saturating_mul(SECTOR as u64)).min(MAX_BYTES as u64) as usize
    }
}

impl Vault {
    /// One that is not on the card yet.
    pub(crate) fn blank(passphrase: Passphrase, cost: Cost, random: &Random) -> Result<Vault, Error> {
        let salt = random.array();
        let root = Root { cost, salt, generation: [0; _], second_log: true, sectors: 0, last_tag: Tag::default() };
        let (master, slots) = (passphrase.derive(cost, &salt)?, Slots::blank(ROOT_SLOTS));
        Ok(Vault { master, slots, root, entries: Entries::new(), bytes: 0 })
    }

    /// Writes nothing.
    pub fn unlock(store: &mut Store, passphrase: Passphrase) -> Result<Vault, Error> {
        let found = Slots::read::<SignedRoot>(&mut store.partition, ROOT_SLOTS)?;
        let (slots, signed) = found.ok_or(Error::Damaged("both copies of its root are unreadable"))?;
        let master = passphrase.derive(signed.root.cost, &signed.root.salt)?;
        let root = signed.verify(&master)?;
        let (log, key) = (store.partition.log(root.second_log), root.log_key(&master, &store.identity_digest));
        let length = root.sectors as usize * SECTOR;
        if u64::from(root.sectors) > log.end - log.start || length > 2 * record_bytes(MAX_BYTES) + SLACK_BYTES {
            return Err(Error::Damaged("its log is longer than its partition allows"));
        }
        let mut bytes = Zeroizing::new(vec![0; length]);
        store.partition.read(log.start, &mut bytes)?;
        let entries = read_log(&key, &mut bytes, root.last_tag).ok_or(DAMAGED)?;
        Ok(Vault { master, slots, root, bytes: changes::bytes_of(&entries), entries })
    }

    pub fn check_passphrase(&self, passphrase: Passphrase) -> Result<(), Error> {
        self.root.sign(&self.master).verify(&passphrase.derive(self.root.cost, &self.root.salt)?).map(drop)
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    /// What the entries would take after these changes, whose names must differ.
    pub fn bytes_after(&self, changes: &[Change]) -> usize {
        let old = changes.iter().filter_map(|&(name, _)| Some((name, Some(self.entries.get(name)?.as_slice()))));
        self.bytes + total(changes.iter().copied().filter(|(_, value)| value.is_some())) - total(old)
    }

    /// Makes all of these changes or none. Their names must differ.
    pub fn commit(&mut self, store: &mut Store, changes: &[Change]) -> Result<(), Error> {
        let bytes = check_room(store, self.bytes_after(changes))?;
        let length = self.root.sectors as usize * SECTOR + record_bytes(total(changes.iter().copied()));
        if length <= (2 * bytes + SLACK_BYTES).min(self.log_bytes(store)) {
            self.root = write(store, &mut self.slots, &self.master, self.root, changes.iter().copied())?;
        } else {
            let root = self.next_root(store);
            self.root = write(store, &mut self.slots, &self.master, root, changed(&self.entries, changes))?;
        }
        changes.iter().for_each(|&change| changes::apply(change, &mut self.entries));
        self.bytes = bytes;
        Ok(())
    }

    /// Swaps all entries for these.
    pub fn replace(&mut self, store: &mut Store, entries: Entries) -> Result<(), Error> {
        let (bytes, root) = (check_room(store, changes::bytes_of(&entries))?, self.next_root(store));
        self.root = write(store, &mut self.slots, &self.master, root, changes::creating(&entries))?;
        (self.entries, self.bytes) = (entries, bytes);
        Ok(())
    }

    /// As [`commit`](Self::commit), and encrypts everything afresh under a new passphrase.
    pub fn rekey(&mut self, store: &mut Store, new: (Passphrase, Cost), changes: &[Change]) -> Result<(), Error> {
        let bytes = check_room(store, self.bytes_after(changes))?;
        let root = Root { cost: new.1, salt: store.random().array(), ..self.next_root(store) };
        let master = new.0.derive(root.cost, &root.salt)?;
        self.root = write(store, &mut self.slots, &master, root, changed(&self.entries, changes))?;
        changes.iter().for_each(|&change| changes::apply(change, &mut self.entries));
        (self.master, self.bytes) = (master, bytes);
        Ok(())
    }

    fn log_bytes(&self, store: &Store) -> usize {
        let log = store.partition.log(self.root.second_log);
        usize::try_from((log.end - log.start) * SECTOR as u64).unwrap_or(usize::MAX)
    }

    /// For the other log, empty.
    fn next_root(&self, store: &Store) -> Root {
        let (generation, second_log) = (store.random().array(), !self.root.second_log);
        Root { generation, second_log, sectors: 0, last_tag: Tag::default(), ..self.root }
    }
}

fn check_room(store: &Store, needed: usize) -> Result<usize, Error> {
    if needed <= store.capacity() { Ok(needed) } else { Err(Error::Full { needed, room: store.capacity() }) }
}

/// The changes that make, from nothing, what `entries` would be after `changes`.
fn changed<'a>(entries: &'a Entries, changes: &'a [Change]) -> impl Iterator<Item = Change<'a>> + Clone {
    let names: alloc::collections::BTreeSet<_> = changes.iter().map(|&(name, _)| name).collect();
    let kept = changes::creating(entries).filter(move |(name, _)| !names.contains(name));
    kept.chain(changes.iter().copied().filter(|(_, value)| value.is_some()))
}

/// Appends a record to the log of `root`, and commits it.
fn write<'a>(
    store: &mut Store,
    slots: &mut Slots,
    master: &Key,
    mut root: Root,
    changes: impl Iterator<Item = Change<'a>> + Clone,
) -> Result<Root, Error> {
    let (text, nonce) = (total(changes.clone()), store.random().array());
    let mut record = Zeroizing::new(Vec::with_capacity(record_bytes(text)));
    record.extend((text as u32).to_le_bytes().into_iter().chain(nonce));
    changes::encode(changes, &mut record)?;
    let key = root.log_key(master, &store.identity_digest);
    root.last_tag = cipher::seal(&key, nonce, &root.last_tag, &mut record[HEADER_BYTES..]);
    record.extend(root.last_tag);
    record.resize(record_bytes(text), 0);
    store.partition.write(store.partition.log(root.second_log).start + u64::from(root.sectors), &record)?;
    root.sectors += (record.len() / SECTOR) as u32;
    slots.write(&mut store.partition, &root.sign(master))?;
    Ok(root)
}

fn read_log(key: &Key, mut log: &mut [u8], last_tag: Tag) -> Option<Entries> {
    let (mut entries, mut previous) = (Entries::new(), Tag::default());
    while let Some(&length) = log.first_chunk() {
        let length = u32::from_le_bytes(length) as usize;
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
