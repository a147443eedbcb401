//! What the appliance needs in order to be reached while it is locked. Only its private key is encrypted, under the
//! device's key.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_protocol::identity::{KeySource, Network};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::cipher::{self, Key, Tag};
use crate::partition::{IDENTITY, Partition};
use crate::{Error, SECTOR, sha256};

const MAGIC: &[u8; 8] = b"SCOTCARD";
/// Of the whole store.
const VERSION: u32 = 2;
const BYTES: usize = (IDENTITY.end - IDENTITY.start) as usize * SECTOR;
const HEADER_BYTES: usize = MAGIC.len() + 4;
const CHECKED_BYTES: usize = BYTES - 32;

/// In DER: PKCS #8, SEC 1 or PKCS #1.
pub type PrivateKey = Zeroizing<Vec<u8>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub network: Network,
    /// In DER, the appliance's own first.
    pub certificates: Vec<Vec<u8>>,
    /// Allows the schemes that are not secure. It is here so that no request and no backup can set it.
    pub insecure: bool,
    /// Version 1 names none.
    pub key_source: Option<KeySource>,
    /// Whether the private key lay on the card in the clear before it was sealed.
    pub key_exposed: bool,
}

/// An identity as the card has it.
pub(crate) struct Area {
    pub identity: Identity,
    /// What the root knows it by.
    pub digest: [u8; 32],
    key: PrivateKey,
    /// Unless the key is in the clear.
    tag: Option<Tag>,
}

fn sealing_key(secret: &Key) -> Key {
    cipher::hmac(secret, &[b"identity"]).into()
}

impl Area {
    /// Without the device's `secret`, the key stays in the clear.
    pub fn new(identity: Identity, mut key: PrivateKey, secret: Option<&Key>) -> Result<Area, Error> {
        identity.network.check().map_err(Error::Network)?;
        let digest = sha256(&postcard::to_allocvec(&identity).map_err(|_| Error::OutOfMemory)?);
        let secret = secret.filter(|_| identity.key_source != Some(KeySource::Declined));
        // With one nonce, GCM-SIV shows only that two areas are the same.
        let tag = secret.map(|secret| cipher::seal(&sealing_key(secret), [0; _], &digest, &mut key));
        Ok(Area { identity, digest, key, tag })
    }

    pub fn awaits_sealing(&self) -> bool {
        self.tag.is_none() && self.identity.key_source.is_some_and(|source| source != KeySource::Declined)
    }

    pub fn private_key(&self, secret: &Key) -> Result<PrivateKey, Error> {
        let mut key = self.key.clone();
        let opens = self.tag.is_none_or(|tag| cipher::open(&sealing_key(secret), [0; _], &self.digest, &mut key, tag));
        opens.then_some(key).ok_or(Error::OtherDevice)
    }

    /// A header, the fields, zeros, and the SHA-256 of all that.
    pub fn encode(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let mut bytes = Zeroizing::new(vec![0; BYTES]);
        let (checked, digest) = bytes.split_at_mut(CHECKED_BYTES);
        checked[..HEADER_BYTES].copy_from_slice(&[&MAGIC[..], &VERSION.to_le_bytes()].concat());
        // The room for a tag is kept, so that what fits in the clear fits when it is sealed.
        let room = &mut checked[HEADER_BYTES..CHECKED_BYTES - self.tag.map_or(size_of::<Tag>(), |_| 0)];
        postcard::to_slice(&(&self.identity, &self.key, self.tag), room).map_err(|_| Error::IdentityTooLarge {
            found: self.key.len() + self.identity.certificates.iter().map(Vec::len).sum::<usize>(),
            most: CHECKED_BYTES - 128,
        })?;
        digest.copy_from_slice(&sha256(checked));
        Ok(bytes)
    }

    pub fn read(partition: &mut Partition, first: u64) -> Result<Area, Error> {
        const DAMAGED: Error = Error::Damaged("its identity does not match its checksum");
        let mut bytes = Zeroizing::new(vec![0; BYTES]);
        partition.read(first, &mut bytes)?;
        let (checked, stored) = bytes.split_at(CHECKED_BYTES);
        let rest = checked.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let (version, fields) = rest.ok_or(Error::Unprovisioned)?;
        let area = match u32::from_le_bytes(*version) {
            1 => {
                let (network, certificates, key, insecure) = postcard::from_bytes(fields).map_err(|_| DAMAGED)?;
                let identity = Identity { network, certificates, insecure, key_source: None, key_exposed: true };
                Area::new(identity, key, None).map(|area| Area { digest: sha256(checked), ..area })
            }
            VERSION => {
                let (identity, key, tag) = postcard::from_bytes(fields).map_err(|_| DAMAGED)?;
                Area::new(identity, key, None).map(|area| Area { tag, ..area })
            }
            version => return Err(Error::Version { what: "card", version }),
        };
        if stored == sha256(checked) { area } else { Err(DAMAGED) }
    }
}
