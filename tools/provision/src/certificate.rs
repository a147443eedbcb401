//! An appliance's certificate and its private key.

use std::net::IpAddr;

use pem::{EncodeConfig, LineEnding, Pem};
use rcgen::{CertificateParams, DnType, ExtendedKeyUsagePurpose, KeyPair};
use rustls::pki_types::{DnsName, UnixTime};
use zeroize::Zeroizing;

use crate::{Error, hex, random, usable};

const TAG: &str = "CERTIFICATE";

pub struct Certificate {
    /// In DER, the appliance's own first.
    pub(crate) chain: Vec<Vec<u8>>,
    pub(crate) private_key: Zeroizing<Vec<u8>>,
}

/// A client takes a dot at the end of a name that it is given, but not in a certificate.
fn is_host_name(name: &str) -> bool {
    DnsName::try_from(name).is_ok() && !name.ends_with('.')
}

pub(crate) fn parameters(names: &[String]) -> Result<CertificateParams, Error> {
    if let Some(name) = names.iter().find(|name| name.parse::<IpAddr>().is_err() && !is_host_name(name)) {
        return Err(Error::Certificate(format!("{name:?} is neither a host name nor an IP address")));
    }
    let mut parameters = CertificateParams::new(names)?;
    // A client that trusts several must be able to tell them apart by their subjects.
    parameters.distinguished_name.push(DnType::CommonName, format!("Scotopic {}", *hex(&*random::<8>())));
    parameters.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
    Ok(parameters)
}

fn blocks(text: &[u8], tags: &[&str], what: &str) -> Result<Vec<Vec<u8>>, Error> {
    let all = pem::parse_many(text).unwrap_or_default().into_iter();
    let found: Vec<_> = all.filter(|block| tags.contains(&block.tag())).map(Pem::into_contents).collect();
    if found.is_empty() { Err(Error::Certificate(format!("found no {what} in PEM form"))) } else { Ok(found) }
}

pub(crate) fn chain_of(pem: &[u8]) -> Result<Vec<Vec<u8>>, Error> {
    blocks(pem, &[TAG], "certificate")
}

impl Certificate {
    /// With a new P-256 key, for these host names and IP addresses. It does not expire.
    pub fn self_signed(names: &[String]) -> Result<Certificate, Error> {
        // A signature on P-384, which is rcgen's default, takes the appliance 24 times as long.
        let key = Zeroizing::new(KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?);
        let chain = vec![parameters(names)?.self_signed(&*key)?.der().to_vec()];
        Ok(Certificate { chain, private_key: key.serialize_der().into() })
    }

    /// A chain that starts with the appliance's own certificate, and that one's unencrypted key. It refuses
    /// those with which no client could reach the appliance today.
    pub fn from_pem(chain: &[u8], private_key: &[u8]) -> Result<Certificate, Error> {
        let keys = ["PRIVATE KEY", "EC PRIVATE KEY", "RSA PRIVATE KEY"];
        let private_key = Zeroizing::new(blocks(private_key, &keys, "unencrypted private key")?.swap_remove(0));
        let chain = chain_of(chain)?;
        usable::check(&chain, Some(&private_key), UnixTime::now())?;
        Ok(Certificate { chain, private_key })
    }

    pub fn chain_pem(&self) -> String {
        to_pem(&self.chain)
    }
}

/// Certificates in DER as text.
pub fn to_pem(chain: &[Vec<u8>]) -> String {
    chain.iter().map(|der| encode_pem(TAG, der)).collect()
}

pub(crate) fn encode_pem(tag: &str, der: &[u8]) -> String {
    pem::encode_config(&Pem::new(tag, der), EncodeConfig::new().set_line_ending(LineEnding::LF))
}
