//! The first writes to a card.

use alloc::boxed::Box;

use crate::partition::{IDENTITY, Partition, SEED_SLOTS};
use crate::slots::Slots;
use crate::{Card, Cost, Entries, Error, Identity, Passphrase, Random, SECTOR, Store, Vault};

impl Store {
    /// Writes a new store over whatever the partition held. `random` must come from the host's source.
    pub fn provision(
        card: Box<dyn Card>,
        identity: &Identity,
        (passphrase, cost): (Passphrase, Cost),
        entries: Entries,
        random: Random,
    ) -> Result<(), Error> {
        let (area, partition) = (identity.encode()?, Partition::find(card)?);
        let identity_digest = area.last_chunk().copied().unwrap_or_default();
        let mut vault = Vault::blank(passphrase, cost, &random)?;
        let (insecure, seed) = (identity.insecure, Slots::blank(SEED_SLOTS));
        let mut store = Store { partition, identity_digest, insecure, seed, random };
        // The card is unprovisioned from this write until the last.
        store.partition.write(IDENTITY.start, &[0; SECTOR])?;
        store.advance_seed()?;
        vault.replace(&mut store, entries)?;
        let (first, rest) = area.split_at(SECTOR);
        store.partition.write(IDENTITY.start + 1, rest)?;
        store.partition.write(IDENTITY.start, first)
    }
}
