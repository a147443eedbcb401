//! The first writes to a card.

use alloc::boxed::Box;

use crate::identity::Area;
use crate::partition::{IDENTITY, Partition, SEED_SLOTS};
use crate::root::Standing;
use crate::slots::Slots;
use crate::{
    Card, Devices, Efuses, Entries, Error, Identity, Noise, PrivateKey, Random, SECTOR, Store, Stretched, Vault,
};

impl Store {
    /// Writes a new store over whatever the partition held. `random` must come from the host's source.
    ///
    /// With the `efuses` that the identity names, the card is sealed at once. Otherwise the device seals the private key
    /// at its first boot, and the vault at its first unlock.
    pub fn provision(
        card: Box<dyn Card>,
        (identity, private_key): (Identity, PrivateKey),
        efuses: Option<Efuses>,
        passphrase: &Stretched,
        entries: Entries,
        random: Random,
    ) -> Result<(), Error> {
        let (source, mut devices) = (
            identity.key_source.ok_or(Error::NoKeySource)?,
            Devices::of_board(efuses.ok_or("no eFUSEs were given"), None),
        );
        let secret = devices.get(source).ok().map(|device| device.secret()).transpose()?;
        let key_exposed = secret.is_none();
        let area = Area::new(Identity { key_exposed, ..identity }, private_key, secret.as_ref())?;
        let standing = Standing { instance: secret.as_ref().map(|_| random.array()), ..Standing::first(area.digest) };
        let standing = Standing { origin: random.array(), ..standing };
        let (bytes, partition, seed) = (area.encode()?, Partition::find(card)?, Slots::blank(SEED_SLOTS));
        let (secret, noise) = (secret.unwrap_or_default(), Noise::new(|| 0));
        let mut store =
            Store { partition, area, standing, devices, secret, noise, seed, random, memory_bytes: crate::MAX_BYTES };

        // The card is unprovisioned from these writes until the last.
        for first in [store.partition.spare_identity(false), store.partition.spare_identity(true), IDENTITY.start] {
            store.partition.write(first, &[0; SECTOR])?;
        }
        store.advance_seed()?;
        Vault::blank(&store, passphrase).replace(&mut store, entries)?;
        let (first, rest) = bytes.split_at(SECTOR);
        store.partition.write(IDENTITY.start + 1, rest)?;
        store.partition.write(IDENTITY.start, first)
    }
}
