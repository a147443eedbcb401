//! Prepares an appliance's card on a host: its identity, its first administrator, its network
//! settings and its seed. All randomness comes from the operating system.

mod card;
mod certificate;
mod efuses;
mod renewal;
mod usable;

use std::time::SystemTime;

pub use card::CardFile;
pub use certificate::{Certificate, to_pem};
pub use efuses::{efuses_in, new_efuses};
use rand::RngCore;
use rand::rngs::OsRng;
pub use renewal::{RemoteKey, usable_chain};
use scotopic_appliance::ProvisionError;
use scotopic_protocol::admin::{Secret, Token, hex};
use scotopic_protocol::identity::{KeySource, Network, StaticAddress};
use scotopic_store::{Card, Cost, Efuses, Identity, Passphrase, SECTOR, Store};
pub use usable::{date, names};
use zeroize::Zeroizing;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the card is in use by another program")]
    InUse,
    #[error("{0}")]
    Certificate(String),
    #[error("cannot make a certificate: {0}")]
    Signing(#[from] rcgen::Error),
    #[error(transparent)]
    Store(#[from] scotopic_store::Error),
    #[error(transparent)]
    Provision(#[from] ProvisionError),
}

/// What goes on a card.
pub struct Plan<'a> {
    pub certificate: &'a Certificate,
    /// `None` gives a random, locally administered one.
    pub mac: Option<[u8; 6]>,
    /// `None` stands for DHCP.
    pub address: Option<StaticAddress>,
    pub passphrase: Passphrase<'a>,
    pub cost: Cost,
    pub administrator: &'a str,
    pub token: &'a Token,
    /// Allows the schemes that are not secure.
    pub insecure: bool,
    pub key_source: KeySource,
    /// What the device's eFUSEs hold, if that is known, so that the card is sealed from the start.
    pub efuses: Option<&'a Efuses>,
}

/// What provisioning a card would destroy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Nothing,
    /// A store, perhaps a damaged one.
    Store,
    /// Something else, with no partition for a store.
    Other,
}

fn random<const N: usize>() -> Zeroizing<[u8; N]> {
    let mut bytes = Zeroizing::new([0; N]);
    OsRng.fill_bytes(&mut *bytes);
    bytes
}

pub fn new_token() -> Token {
    Token::from_random(&random())
}

/// 256 random bits, which need no stretching.
pub fn new_passphrase() -> Secret {
    hex(&*random::<32>())
}

pub fn contents(card: &CardFile) -> Result<Contents, Error> {
    match Store::read_identity(Box::new(card.clone())) {
        Err(scotopic_store::Error::Unprovisioned) => Ok(Contents::Nothing),
        Err(scotopic_store::Error::NoPartition) => {
            Ok(if card.starts_blank()? { Contents::Nothing } else { Contents::Other })
        }
        Err(fault @ scotopic_store::Error::Card(_)) => Err(fault.into()),
        _ => Ok(Contents::Store),
    }
}

impl Plan<'_> {
    /// Overwrites the card's store. A card with no partition for one gets a new partition table.
    pub fn write(&self, card: &CardFile) -> Result<(), Error> {
        self.check(card.sectors())?;
        if matches!(Store::read_identity(Box::new(card.clone())), Err(scotopic_store::Error::NoPartition)) {
            scotopic_store::write_partition_table(&mut card.clone())?;
        }
        self.write_store(Box::new(card.clone()), self.cost)
    }

    /// Finds any fault of the plan on a card in memory, where it destroys nothing.
    pub fn check(&self, sectors: u64) -> Result<(), Error> {
        let mut rehearsal = scotopic_store::MemoryCard::new(sectors);
        scotopic_store::write_partition_table(&mut rehearsal)?;
        self.write_store(Box::new(rehearsal), Cost::LEAST)
    }

    /// Writes to a card that has its partition.
    pub fn write_store(&self, card: Box<dyn Card>, cost: Cost) -> Result<(), Error> {
        let [_, b, c, d, e, f] = *random();
        let identity = Identity {
            network: Network { mac: self.mac.unwrap_or([0x02, b, c, d, e, f]), address: self.address },
            certificates: self.certificate.chain.clone(),
            insecure: self.insecure,
            key_source: Some(self.key_source),
            key_exposed: false,
        };
        let time = SystemTime::UNIX_EPOCH.elapsed().ok().map(|time| time.as_secs());
        Ok(scotopic_appliance::provision(
            card,
            (identity, self.certificate.private_key.clone()),
            self.efuses.cloned(),
            (self.passphrase, cost),
            (self.administrator, self.token),
            &random(),
            time,
        )?)
    }
}

/// The sectors of an image that [`CardFile::create`] makes.
pub const IMAGE_SECTORS: u64 = (256 << 20) / SECTOR as u64;
