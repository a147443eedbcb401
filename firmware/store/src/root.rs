//! The record that says which identity, and which part of which log, is the store. Writing it commits a change.

use alloc::string::String;
use alloc::vec::Vec;

use ring::hmac;
use scotopic_protocol::admin::hex;
use serde::{Deserialize, Serialize};

use crate::cipher::{self, Key, Tag};
use crate::{Error, Recipe};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Root {
    pub recipe: Recipe,
    /// Random for each rewriting of the log, and kept nowhere else. The log's key depends on it, so
    /// the old log cannot be read once this is overwritten.
    pub generation: [u8; 16],
    pub second_log: bool,
    pub sectors: u32,
    /// Each record is bound to the one before it, so this vouches for them all.
    pub last_tag: Tag,
}

/// Which card it is, and how new.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Standing {
    /// The identity's digest, so that a card whose certificate or address was changed does not unlock.
    pub identity: [u8; 32],
    pub origin: [u8; 8],
    /// Drawn when the vault is sealed to a device, which parts the copies of one image.
    pub instance: Option<[u8; 8]>,
    /// Grows with each commit.
    pub epoch: u64,
    /// The device's count, if it keeps one.
    pub count: u64,
}

impl Standing {
    /// Of a card that no device has had.
    pub fn first(identity: [u8; 32]) -> Standing {
        Standing { identity, origin: core::array::from_fn(|i| identity[i]), instance: None, epoch: 0, count: 0 }
    }

    pub fn name(&self) -> String {
        [self.origin].iter().chain(&self.instance).fold(String::new(), |name, part| name + &hex(part))
    }
}

#[derive(Serialize, Deserialize)]
pub struct SignedRoot {
    pub root: Root,
    mac: [u8; 32],
    /// Version 1 has zeros here, which read as `None`.
    pub standing: Option<Standing>,
}

impl SignedRoot {
    pub fn new(root: Root, standing: Standing, master: &Key) -> SignedRoot {
        let unsigned = SignedRoot { root, mac: [0; _], standing: Some(standing) };
        SignedRoot { mac: cipher::hmac(master, &[&unsigned.message()]), ..unsigned }
    }

    pub fn verify(&self, master: &Key) -> Result<(), Error> {
        let key = hmac::Key::new(hmac::HMAC_SHA256, &**master);
        hmac::verify(&key, &self.message(), &self.mac).map_err(|_| Error::WrongPassphrase)
    }

    /// The recipe is missing, since it decides the key.
    fn message(&self) -> Vec<u8> {
        let Root { generation, second_log, sectors, last_tag, .. } = self.root;
        let standing = self.standing.and_then(|standing| postcard::to_allocvec(&standing).ok()).unwrap_or_default();
        [b"root", &generation[..], &[second_log.into()], &sectors.to_le_bytes(), &last_tag, &standing].concat()
    }
}
