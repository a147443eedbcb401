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

impl Certificate {
    /// With a new P-256 key, for these host names and IP addresses. It does not expire.
    pub fn self_signed(names: &[String]) -> Result<Certificate, Error> {
        if let Some(name) = names.iter().find(|name| name.parse::<IpAddr>().is_err() && !is_host_name(name)) {
            return Err(Error::Certificate(format!("{name:?} is neither a host name nor an IP address")));
        }
        let make = || {
            let (mut parameters, key) = (CertificateParams::new(names)?, Zeroizing::new(KeyPair::generate()?));
            // A client that trusts several must be able to tell them apart by their subjects.
            parameters.distinguished_name.push(DnType::CommonName, format!("Scotopic {}", *hex(&*random::<8>())));
            parameters.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
            let chain = vec![parameters.self_signed(&*key)?.der().to_vec()];
            Ok(Certificate { chain, private_key: key.serialize_der().into() })
        };
        make().map_err(|error: rcgen::Error| Error::Certificate(format!("cannot make a certificate: {error}")))
    }

    /// A chain that starts with the appliance's own certificate, and that one's unencrypted key. It refuses
    /// those with which no client could reach the appliance today.
    pub fn from_pem(chain: &[u8], private_key: &[u8]) -> Result<Certificate, Error> {
        let blocks = |text: &[u8], tags: &[&str], what: &str| {
            let all = pem::parse_many(text).unwrap_or_default().into_iter();
            let found: Vec<_> = all.filter(|block| tags.contains(&block.tag())).map(Pem::into_contents).collect();
            if found.is_empty() { Err(Error::Certificate(format!("found no {what} in PEM form"))) } else { Ok(found) }
        };
        let keys = ["PRIVATE KEY", "EC PRIVATE KEY", "RSA PRIVATE KEY"];
        let private_key = Zeroizing::new(blocks(private_key, &keys, "unencrypted private key")?.swap_remove(0));
        let chain = blocks(chain, &[TAG], "certificate")?;
        let unusable = |cause| Error::Certificate(format!("the certificate is unusable: {cause}"));
        usable::check(&chain, &private_key, UnixTime::now()).map_err(unusable)?;
        Ok(Certificate { chain, private_key })
    }

    pub fn chain_pem(&self) -> String {
        to_pem(&self.chain)
    }
}

/// Certificates in DER as text.
pub fn to_pem(chain: &[Vec<u8>]) -> String {
    let config = EncodeConfig::new().set_line_ending(LineEnding::LF);
    chain.iter().map(|der| pem::encode_config(&Pem::new(TAG, der.clone()), config)).collect()
}
