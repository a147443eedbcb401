//! A provisioned card, as far as it can be used without the passphrase.

use alloc::boxed::Box;

use zeroize::Zeroizing;

use crate::partition::{IDENTITY, Partition, SEED_SLOTS};
use crate::slots::Slots;
use crate::{Card, Cost, Entries, Error, Identity, Passphrase, Random, SECTOR, Vault};

pub struct Store {
    pub(crate) partition: Partition,
    pub(crate) identity_digest: [u8; 32],
    insecure: bool,
    seed: Slots,
    random: Random,
}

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

    /// Reads the identity, and writes nothing.
    pub fn identity(card: Box<dyn Card>) -> Result<Identity, Error> {
        Ok(Identity::read(&mut Partition::find(card)?)?.0)
    }

    /// Starts the generator from the stored seed, and replaces that seed before anything can draw on
    /// it. So no two boots of one card see the same numbers.
    pub fn boot(card: Box<dyn Card>) -> Result<(Store, Identity), Error> {
        let mut partition = Partition::find(card)?;
        let (identity, identity_digest) = Identity::read(&mut partition)?;
        let (seed, value) = Slots::read::<Zeroizing<[u8; 32]>>(&mut partition, SEED_SLOTS)?.ok_or(Error::NoSeed)?;
        let (insecure, random) = (identity.insecure, Random::new(&*value));
        let mut store = Store { partition, identity_digest, insecure, seed, random };
        store.advance_seed()?;
        Ok((store, identity))
    }

    /// [`Identity::insecure`].
    pub fn allows_insecure(&self) -> bool {
        self.insecure
    }

    pub fn random(&self) -> &Random {
        &self.random
    }

    /// Mixes in fresh entropy, for this boot and all later ones. It parts a card from its clones.
    pub fn reseed(&mut self, entropy: &[u8]) -> Result<(), Error> {
        self.random.mix(entropy);
        self.advance_seed()
    }

    fn advance_seed(&mut self) -> Result<(), Error> {
        self.seed.write(&mut self.partition, &Zeroizing::new(self.random.array::<32>()))
    }
}
