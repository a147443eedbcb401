//! Certificates and signing requests for a key that stays on its appliance.

use rcgen::{PKCS_ECDSA_P256_SHA256, PublicKeyData, SignatureAlgorithm, SigningKey};
use rustls::pki_types::UnixTime;

use crate::certificate::{chain_of, encode_pem, parameters};
use crate::{Error, to_pem, usable};

/// An appliance's next key: its point, and what has the appliance sign.
pub struct RemoteKey<F>(pub Vec<u8>, pub F);

impl<F> PublicKeyData for RemoteKey<F> {
    fn der_bytes(&self) -> &[u8] {
        &self.0
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        &PKCS_ECDSA_P256_SHA256
    }
}

impl<F: Fn(&[u8]) -> Option<Vec<u8>>> SigningKey for RemoteKey<F> {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        self.1(message).ok_or(rcgen::Error::RemoteKeyError)
    }
}

impl<F: Fn(&[u8]) -> Option<Vec<u8>>> RemoteKey<F> {
    /// In PEM. It does not expire.
    pub fn self_signed(&self, names: &[String]) -> Result<String, Error> {
        Ok(to_pem(&[parameters(names)?.self_signed(self)?.der().to_vec()]))
    }

    /// PKCS #10, in PEM.
    pub fn signing_request(&self, names: &[String]) -> Result<String, Error> {
        Ok(encode_pem("CERTIFICATE REQUEST", parameters(names)?.serialize_request(self)?.der()))
    }
}

/// The certificates of a file, alone, unless no client could reach an appliance that had them.
pub fn usable_chain(pem: &[u8]) -> Result<String, Error> {
    let chain = chain_of(pem)?;
    usable::check(&chain, None, UnixTime::now()).map(|()| to_pem(&chain))
}
