//! Hashing and encryption.
//!
//! The AEAD is AES-256-GCM-SIV. A cloned or rolled-back card can repeat a nonce, which then reveals
//! only whether two plaintexts were equal.

use aes_gcm_siv::{AeadInOut, Aes256GcmSiv, KeyInit};
use zeroize::Zeroizing;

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
