//! The record that says which part of which log is the vault. Writing it commits a change.

use ring::hmac;
use serde::{Deserialize, Serialize};

use crate::cipher::{self, Key, Salt, Tag};
use crate::{Cost, Error};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Root {
    pub cost: Cost,
    pub salt: Salt,
    /// Random for each rewriting of the log, and kept nowhere else. The log's key depends on it, so
    /// the old log cannot be read once this is overwritten.
    pub generation: [u8; 16],
    pub second_log: bool,
    pub sectors: u32,
    /// Each record is bound to the one before it, so this vouches for them all.
    pub last_tag: Tag,
}

#[derive(Serialize, Deserialize)]
pub struct SignedRoot {
    pub root: Root,
    mac: [u8; 32],
}

impl Root {
    pub fn sign(self, master: &Key) -> SignedRoot {
        SignedRoot { root: self, mac: cipher::hmac(master, &[&self.message()]) }
    }

    /// It depends on the identity too, so that a card whose certificate or address was changed does
    /// not unlock.
    pub fn log_key(&self, master: &Key, identity_digest: &[u8; 32]) -> Key {
        cipher::hmac(master, &[b"log", &self.generation, identity_digest]).into()
    }

    /// The cost and the salt are missing, since they decide the key.
    fn message(&self) -> alloc::vec::Vec<u8> {
        [b"root", &self.generation[..], &[self.second_log.into()], &self.sectors.to_le_bytes(), &self.last_tag].concat()
    }
}

impl SignedRoot {
    pub fn verify(&self, master: &Key) -> Result<Root, Error> {
        let key = hmac::Key::new(hmac::HMAC_SHA256, &**master);
        hmac::verify(&key, &self.root.message(), &self.mac).map(|()| self.root).map_err(|_| Error::WrongPassphrase)
    }
}
