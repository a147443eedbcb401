//! A provisioned card, as far as it can be used without the passphrase.

use alloc::boxed::Box;
use alloc::string::String;

use scotopic_protocol::identity::{KeySource, mark};
use zeroize::Zeroizing;

use crate::identity::Area;
use crate::partition::{IDENTITY, Partition, ROOT_SLOTS, SEED_SLOTS};
use crate::root::{SignedRoot, Standing};
use crate::slots::Slots;
use crate::{Card, DeviceKey, Devices, Error, Identity, Key, Noise, PrivateKey, Random};

/// What a store needs from the machine under it.
pub struct Platform {
    pub card: Box<dyn Card>,
    pub devices: Devices,
    pub noise: Noise,
    /// The most that the entries may take, since they are also kept in memory.
    pub memory_bytes: usize,
}

pub struct Store {
    pub(crate) partition: Partition,
    pub(crate) area: Area,
    /// Nothing vouches for it until the vault is unlocked.
    pub(crate) standing: Standing,
    pub(crate) devices: Devices,
    /// The device's. It is zero where the card names none.
    pub(crate) secret: Key,
    pub(crate) noise: Noise,
    pub(crate) seed: Slots,
    pub(crate) random: Random,
    pub(crate) memory_bytes: usize,
}

/// The identity that the root names, the root's standing, and whether that identity is in its usual place.
fn find_identity(partition: &mut Partition) -> Result<(Area, Standing, bool), Error> {
    let standing = Slots::read::<SignedRoot>(partition, ROOT_SLOTS)?.and_then(|(_, signed)| signed.standing);
    let usual = Area::read(partition, IDENTITY.start);
    let Some(standing) = standing else {
        let standing = Standing::first(usual.as_ref().map_err(Error::clone)?.digest);
        return Ok((usual?, standing, true));
    };
    let fault = match usual {
        Ok(area) if area.digest == standing.identity => return Ok((area, standing, true)),
        Ok(_) => Error::Damaged("its identity has been changed"),
        Err(fault) => fault,
    };
    let spares = [false, true].map(|second| partition.spare_identity(second));
    let mut spares = spares.into_iter().filter_map(|first| Area::read(partition, first).ok());
    spares.find(|area| area.digest == standing.identity).map(|area| (area, standing, false)).ok_or(fault)
}

impl Store {
    /// Reads the identity, and writes nothing.
    pub fn read_identity(card: Box<dyn Card>) -> Result<Identity, Error> {
        Ok(find_identity(&mut Partition::find(card)?)?.0.identity)
    }

    /// Starts the generator from the noise, the device's key and the stored seed, and replaces that seed before anything
    /// can draw on it. It seals a private key that awaits that, and ends a change of identity that was cut short.
    pub fn boot(Platform { card, mut devices, mut noise, memory_bytes }: Platform) -> Result<Store, Error> {
        let mut partition = Partition::find(card)?;
        let (area, standing, is_settled) = find_identity(&mut partition)?;
        let (seed, value) = Slots::read::<Key>(&mut partition, SEED_SLOTS)?.ok_or(Error::NoSeed)?;
        let secret = devices.get(area.identity.key_source.unwrap_or(KeySource::Declined))?.secret()?;
        let private_key = area.private_key(&secret)?;

        let random = Random::new(&noise.tested()?);
        [&value, &secret].iter().for_each(|input| random.mix(&input[..]));
        let mut store = Store { partition, area, standing, devices, secret, noise, seed, random, memory_bytes };
        store.advance_seed()?;

        if store.area.awaits_sealing() || !is_settled {
            let area = Area::new(store.identity().clone(), private_key, Some(&store.secret))?;
            if is_settled {
                store.stage(&area, false)?;
            }
            store.settle(area)?;
        }
        Ok(store)
    }

    pub fn identity(&self) -> &Identity {
        &self.area.identity
    }

    pub fn private_key(&self) -> Result<PrivateKey, Error> {
        self.area.private_key(&self.secret)
    }

    /// The card's name, and its epoch.
    pub fn mark(&self) -> String {
        mark(&self.name(), self.standing.epoch)
    }

    pub fn name(&self) -> String {
        self.standing.name()
    }

    /// The source that the card is to be sealed to. Only a card that has no device's key takes the operator's word.
    pub fn key_source(&self, chosen: Option<KeySource>) -> Result<KeySource, Error> {
        match (self.identity().key_source, chosen) {
            (None | Some(KeySource::Declined), Some(chosen)) => Ok(chosen),
            (Some(own), Some(chosen)) if own != chosen => Err(Error::SealedAlready(own.name())),
            (own, _) => own.or(self.devices.default).ok_or(Error::NoKeySource),
        }
    }

    /// Whether a later state has been seen: by a caller whose record has this epoch, or by the device.
    pub fn is_older(&mut self, epoch: u64, source: KeySource) -> Result<bool, Error> {
        Ok(self.standing.epoch < epoch
            || self.devices.get(source)?.count()?.is_some_and(|count| self.standing.count < count))
    }

    /// Makes the next commit newer than any copy that has reached this epoch.
    pub fn overtake(&mut self, epoch: u64) {
        self.standing.epoch = self.standing.epoch.max(epoch);
    }

    pub fn random(&self) -> &Random {
        &self.random
    }

    pub fn noise(&mut self) -> &mut Noise {
        &mut self.noise
    }

    /// Mixes in the caller's entropy and more noise, for this boot and all later ones.
    pub fn reseed(&mut self, entropy: &[u8]) -> Result<(), Error> {
        self.random.mix(entropy);
        self.random.mix(&self.noise.tested()?);
        self.advance_seed()
    }

    pub(crate) fn advance_seed(&mut self) -> Result<(), Error> {
        self.seed.write(&mut self.partition, &Zeroizing::new(self.random.array::<32>()))
    }

    pub(crate) fn device(&mut self) -> Result<&mut dyn DeviceKey, Error> {
        Ok(self.devices.get(self.area.identity.key_source.unwrap_or(KeySource::Declined))?)
    }

    /// Puts an identity behind the log that is not in use, where a boot finds it once the root names it.
    pub(crate) fn stage(&mut self, area: &Area, uses_second_log: bool) -> Result<(), Error> {
        self.partition.write(self.partition.spare_identity(!uses_second_log), &area.encode()?)
    }

    /// Copies a staged identity, which the root names, to its usual place.
    pub(crate) fn settle(&mut self, area: Area) -> Result<(), Error> {
        self.area = area;
        self.partition.write(IDENTITY.start, &self.area.encode()?)
    }
}
