//! From a passphrase to keys, and encryption under them.
//!
//! The AEAD is AES-256-GCM-SIV. A cloned or rolled-back card can repeat a nonce, which then reveals
//! only whether two plaintexts were equal.

use alloc::vec::Vec;

use aes_gcm_siv::{AeadInOut, Aes256GcmSiv, KeyInit};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::Error;

pub const NONCE_BYTES: usize = 12;
pub const TAG_BYTES: usize = 16;
pub type Tag = [u8; TAG_BYTES];
pub type Salt = [u8; 16];
pub type Key = Zeroizing<[u8; 32]>;

pub fn sha256(bytes: &[u8]) -> [u8; 32] {
    to_array(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}

/// HMAC-SHA-256 of the parts, one after the other.
pub fn hmac(key: &[u8; 32], parts: &[&[u8]]) -> [u8; 32] {
    let mut context = ring::hmac::Context::with_key(&ring::hmac::Key::new(ring::hmac::HMAC_SHA256, key));
    parts.iter().for_each(|part| context.update(part));
    to_array(context.sign().as_ref())
}

fn to_array(digest: &[u8]) -> [u8; 32] {
    core::array::from_fn(|i| digest[i])
}

/// Encrypts in place.
pub fn seal(key: &Key, nonce: [u8; NONCE_BYTES], context: &[u8], text: &mut [u8]) -> Tag {
    let tag = Aes256GcmSiv::new((&**key).into()).encrypt_inout_detached(&nonce.into(), context, text.into());
    // It fails only beyond 2^36 bytes.
    tag.unwrap_or_default().into()
}

/// Decrypts in place, and says whether the text is authentic.
#[must_use]
pub fn open(key: &Key, nonce: [u8; NONCE_BYTES], context: &[u8], text: &mut [u8], tag: Tag) -> bool {
    Aes256GcmSiv::new((&**key).into()).decrypt_inout_detached(&nonce.into(), context, text.into(), &tag.into()).is_ok()
}

/// What one guess at a passphrase costs: the parameters of Argon2id, with one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    pub memory_kib: u32,
    pub passes: u32,
}

impl Cost {
    /// The memory and passes of RFC 9106's second recommendation.
    pub const DEFAULT: Cost = Cost { memory_kib: 64 << 10, passes: 3 };
    /// Enough only for a passphrase that is itself a random key.
    pub const LEAST: Cost = Cost { memory_kib: 8, passes: 1 };
    const MOST: Cost = Cost { memory_kib: 128 << 10, passes: 16 };
}

/// A passphrase of an allowed length.
#[derive(Clone, Copy)]
pub struct Passphrase<'a>(&'a str);

impl<'a> Passphrase<'a> {
    pub const LEAST_BYTES: usize = 12;
    pub const MOST_BYTES: usize = 1024;

    pub fn new(text: &'a str) -> Result<Self, Error> {
        let (found, least, most) = (text.len(), Self::LEAST_BYTES, Self::MOST_BYTES);
        (least..=most).contains(&found).then_some(Self(text)).ok_or(Error::PassphraseLength { found, least, most })
    }

    pub(crate) fn derive(self, cost @ Cost { memory_kib, passes }: Cost, salt: &Salt) -> Result<Key, Error> {
        let refusal = Error::Cost { memory_kib, passes };
        if cost.memory_kib > Cost::MOST.memory_kib || cost.passes > Cost::MOST.passes {
            return Err(refusal);
        }
        let parameters = Params::new(memory_kib, passes, 1, None).map_err(|_| refusal.clone())?;
        let (mut memory, mut key) = (Zeroizing::new(Vec::new()), Key::default());
        memory.try_reserve_exact(parameters.block_count()).map_err(|_| Error::OutOfMemory)?;
        memory.resize(parameters.block_count(), Block::new());
        let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, parameters);
        argon2
            .hash_password_into_with_memory(self.0.as_bytes(), salt, &mut *key, &mut **memory)
            .map_err(|_| refusal)?;
        Ok(key)
    }
}
