//! A provisioned card, as far as it can be used without the passphrase.

use alloc::boxed::Box;

use zeroize::Zeroizing;

use crate::partition::{Partition, SEED_SLOTS};
use crate::slots::Slots;
use crate::{Card, Error, Identity, Random};

pub struct Store {
    pub(crate) partition: Partition,
    pub(crate) identity_digest: [u8; 32],
    pub(crate) insecure: bool,
    pub(crate) seed: Slots,
    pub(crate) random: Random,
}

impl Store {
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

    pub(crate) fn advance_seed(&mut self) -> Result<(), Error> {
        self.seed.write(&mut self.partition, &Zeroizing::new(self.random.array::<32>()))
    }
}
