//! The little of certificates that the appliance needs. A host writes them, and has the appliance sign.

use alloc::vec::Vec;

use der::Decode;
use der::asn1::{AnyRef, GeneralizedTime, UtcTime};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_ASN1_SIGNING as P256, EcdsaKeyPair, KeyPair};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use scotopic_store::PrivateKey;
use zeroize::Zeroizing;

/// On P-256, in PKCS #8.
pub fn new_key() -> Option<PrivateKey> {
    Some(Zeroizing::new(EcdsaKeyPair::generate_pkcs8(&P256, &SystemRandom::new()).ok()?.as_ref().into()))
}

fn key_pair(key: &[u8]) -> Option<EcdsaKeyPair> {
    EcdsaKeyPair::from_pkcs8(&P256, key, &SystemRandom::new()).ok()
}

/// The uncompressed point of a [`new_key`].
pub fn public_key(key: &[u8]) -> Option<Vec<u8>> {
    Some(key_pair(key)?.public_key().as_ref().into())
}

/// It signs only a sequence in DER, which no message of a handshake is.
pub fn sign(key: &[u8], message: &[u8]) -> Option<Vec<u8>> {
    let pair = key_pair(key).filter(|_| Vec::<AnyRef>::from_der(message).is_ok())?;
    Some(pair.sign(&SystemRandom::new(), message).ok()?.as_ref().into())
}

pub fn from_pem(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let chain = CertificateDer::pem_slice_iter(text).map(|der| Some(der.ok()?.to_vec())).collect::<Option<Vec<_>>>();
    chain.filter(|chain| !chain.is_empty())
}

fn field(sequence: AnyRef<'_>, index: usize) -> Option<AnyRef<'_>> {
    sequence.decode_as::<Vec<AnyRef>>().ok()?.get(index).copied()
}

/// When the first of a chain's certificates expires, in seconds since 1970.
pub fn expiry(chain: &[Vec<u8>]) -> Option<u64> {
    let not_after = |certificate: &Vec<u8>| {
        // The fifth field of the signed part, in version 3, is the pair of dates.
        let date = [0, 4, 1].into_iter().try_fold(AnyRef::from_der(certificate).ok()?, field)?;
        let short = date.decode_as::<UtcTime>().map(|time| time.to_unix_duration());
        Some(short.or_else(|_| date.decode_as::<GeneralizedTime>().map(|time| time.to_unix_duration())).ok()?.as_secs())
    };
    chain.iter().filter_map(not_after).min()
}

#[test]
fn a_length_that_wraps_round_is_refused() {
    let wrapping = [[0x30, 10, 4, 0x88].as_slice(), &(u64::MAX - 10).to_be_bytes()].concat();
    assert_eq!(expiry(&[wrapping]), None);
}
