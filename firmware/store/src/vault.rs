//! The encrypted entries: a log of changes, which is rewritten into a second log when it grows long.

use alloc::vec;

use scotopic_protocol::identity::KeySource;
use zeroize::Zeroizing;

use crate::changes::{self, Change, Entries};
use crate::cipher::{self, Key, Tag};
use crate::identity::Area;
use crate::log::{self, record_bytes, total};
use crate::partition::ROOT_SLOTS;
use crate::root::{Root, SignedRoot, Standing};
use crate::slots::Slots;
use crate::{Error, Identity, PrivateKey, Recipe, SECTOR, Store, Stretched};

/// The most that the entries may take on any chip.
pub const MAX_BYTES: usize = scotopic_protocol::DEFAULT_CHIP.limits.store;
/// A log may be this much longer than twice its entries, which bounds the time to unlock.
const SLACK_BYTES: usize = 1 << 20;

/// After a fault of the card it is unknown whether a change was made. Drop the vault then.
pub struct Vault {
    master: Key,
    slots: Slots,
    root: Root,
    entries: Entries,
    /// What the entries take as changes.
    bytes: usize,
}

impl Store {
    /// The most bytes that the entries may take.
    pub fn capacity(&self) -> usize {
        let log = self.partition.log(false);
        ((log.end - log.start - 1).saturating_mul(SECTOR as u64)).min(self.memory_bytes as u64) as usize
    }

    /// How the passphrase is to be stretched.
    pub fn recipe(&mut self) -> Result<Recipe, Error> {
        Ok(self.read_root()?.1.root.recipe)
    }

    fn read_root(&mut self) -> Result<(Slots, SignedRoot), Error> {
        Slots::read(&mut self.partition, ROOT_SLOTS)?.ok_or(Error::Damaged("both copies of its root are unreadable"))
    }
}

fn master(passphrase: &Stretched, standing: &Standing, secret: &Key) -> Key {
    let bound = standing.instance.map(|_| cipher::hmac(secret, &[b"store", &*passphrase.key]).into());
    bound.unwrap_or_else(|| passphrase.key.clone())
}

impl Vault {
    /// One that is not on the card yet.
    pub(crate) fn blank(store: &Store, passphrase: &Stretched) -> Vault {
        let (recipe, master) = (passphrase.recipe, master(passphrase, &store.standing, &store.secret));
        let root = Root { recipe, generation: [0; _], second_log: true, sectors: 0, last_tag: Tag::default() };
        Vault { master, slots: Slots::blank(ROOT_SLOTS), root, entries: Entries::new(), bytes: 0 }
    }

    /// Writes nothing. [`bind`](Self::bind) must come before any change.
    pub fn unlock(store: &mut Store, passphrase: &Stretched) -> Result<Vault, Error> {
        let (slots, signed @ SignedRoot { root, .. }) = store.read_root()?;
        let standing = signed.standing.unwrap_or(Standing::first(store.area.digest));
        let master = master(passphrase, &standing, &store.secret);
        signed.verify(&master)?;

        let (half, length) = (store.partition.half(root.second_log), (root.sectors as usize).saturating_mul(SECTOR));
        let fits = |entries: usize| length <= 2 * record_bytes(entries) + SLACK_BYTES;
        if u64::from(root.sectors) > half.end - half.start || !fits(MAX_BYTES) {
            return Err(Error::Damaged("its log is longer than its partition allows"));
        }
        if !fits(store.memory_bytes) {
            return Err(Error::TooLarge(store.memory_bytes));
        }
        let mut bytes = Zeroizing::new(vec![0; length]);
        store.partition.read(half.start, &mut bytes)?;
        let key = log::key(&master, &root, if signed.standing.is_some() { &[] } else { &standing.identity });
        let entries = log::read(&key, &mut bytes, root.last_tag).filter(|_| standing.identity == store.area.digest);
        let entries = entries.ok_or(Error::Damaged("its log does not decrypt, or its identity has been changed"))?;
        store.standing = standing;
        Ok(Vault { master, slots, root, bytes: changes::bytes_of(&entries), entries })
    }

    /// Seals the vault and the private key to this source, unless they are. That migrates a card of version 1.
    pub fn bind(&mut self, store: &mut Store, source: KeySource, passphrase: &Stretched) -> Result<(), Error> {
        let old = store.identity();
        if store.standing.instance.is_some() && old.key_source == Some(source) {
            return Ok(());
        }
        let key_exposed = source != KeySource::Declined && (old.key_exposed || old.key_source != Some(source));
        let identity = Identity { key_source: Some(source), key_exposed, ..old.clone() };
        let secret = store.devices.get(source)?.secret()?;
        let area = Area::new(identity, store.private_key()?, Some(&secret))?;
        let standing = Standing { identity: area.digest, instance: Some(store.random().array()), ..store.standing };
        let master = master(passphrase, &standing, &secret);

        check_room(store, self.bytes)?;
        store.stage(&area, self.root.second_log)?;
        let root = log::append(store, &master, self.next_root(store), changes::creating(&self.entries))?;
        (self.master, store.secret) = (master, secret);
        self.adopt(store, root, standing)?;
        store.settle(area)
    }

    pub fn recipe(&self) -> Recipe {
        self.root.recipe
    }

    pub fn check_passphrase(&self, store: &Store, passphrase: &Stretched) -> Result<(), Error> {
        let signed = SignedRoot::new(self.root, store.standing, &self.master);
        signed.verify(&master(passphrase, &store.standing, &store.secret))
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
        self.commit_as(store, changes, store.standing)
    }

    /// As [`commit`](Self::commit), together with a new identity.
    pub fn commit_identity(
        &mut self,
        store: &mut Store,
        (identity, private_key): (Identity, PrivateKey),
        changes: &[Change],
    ) -> Result<(), Error> {
        let area = Area::new(identity, private_key, Some(&store.secret))?;
        store.stage(&area, self.root.second_log)?;
        self.commit_as(store, changes, Standing { identity: area.digest, ..store.standing })?;
        store.settle(area)
    }

    fn commit_as(&mut self, store: &mut Store, changes: &[Change], standing: Standing) -> Result<(), Error> {
        let bytes = check_room(store, self.bytes_after(changes))?;
        let length = self.root.sectors as usize * SECTOR + record_bytes(total(changes.iter().copied()));
        let root = if length <= (2 * bytes + SLACK_BYTES).min(self.log_bytes(store)) {
            log::append(store, &self.master, self.root, changes.iter().copied())?
        } else {
            log::append(store, &self.master, self.next_root(store), changed(&self.entries, changes))?
        };
        self.adopt(store, root, standing).map(|()| self.apply(changes, bytes))
    }

    /// Swaps all entries for these.
    pub fn replace(&mut self, store: &mut Store, entries: Entries) -> Result<(), Error> {
        let bytes = check_room(store, changes::bytes_of(&entries))?;
        let root = log::append(store, &self.master, self.next_root(store), changes::creating(&entries))?;
        self.adopt(store, root, store.standing).map(|()| (self.entries, self.bytes) = (entries, bytes))
    }

    /// As [`commit`](Self::commit), and encrypts everything afresh under a new passphrase.
    pub fn rekey(&mut self, store: &mut Store, new: &Stretched, changes: &[Change]) -> Result<(), Error> {
        let bytes = check_room(store, self.bytes_after(changes))?;
        let (root, master) =
            (Root { recipe: new.recipe, ..self.next_root(store) }, master(new, &store.standing, &store.secret));
        let root = log::append(store, &master, root, changed(&self.entries, changes))?;
        self.master = master;
        self.adopt(store, root, store.standing).map(|()| self.apply(changes, bytes))
    }

    /// Has a device that keeps a count refuse every earlier state of the card from now on. The card is written first,
    /// so that a power cut leaves it ahead, and never behind.
    pub fn witness(&mut self, store: &mut Store) -> Result<(), Error> {
        let Some(count) = store.device()?.count()? else { return Ok(()) };
        self.adopt(store, self.root, Standing { count: count + 1, ..store.standing })?;
        store.device()?.increment()?;
        // A new counter of a TPM starts above any that it has had.
        match store.device()?.count()? {
            Some(count) if count > store.standing.count => {
                self.adopt(store, self.root, Standing { count, ..store.standing })
            }
            _ => Ok(()),
        }
    }

    fn adopt(&mut self, store: &mut Store, root: Root, standing: Standing) -> Result<(), Error> {
        let standing = Standing { epoch: standing.epoch.saturating_add(1), ..standing };
        self.slots.write(&mut store.partition, &SignedRoot::new(root, standing, &self.master))?;
        (self.root, store.standing) = (root, standing);
        Ok(())
    }

    fn apply(&mut self, changes: &[Change], bytes: usize) {
        changes.iter().for_each(|&change| changes::apply(change, &mut self.entries));
        self.bytes = bytes;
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
