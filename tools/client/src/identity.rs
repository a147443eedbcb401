//! The calls on what belongs to one appliance.

use scotopic_protocol::identity::{CertificateInfo, Network};
use ureq::http::Method;

use crate::admin::encode;
use crate::transport::Repeat;
use crate::{Client, Error};

impl Client {
    /// The certificate in force.
    pub fn certificate(&self) -> Result<CertificateInfo, Error> {
        self.http.get("/v1/certificate")
    }

    /// The uncompressed point of the P-256 key that awaits its certificate. The appliance makes one if there is none.
    pub fn next_key(&self) -> Result<Vec<u8>, Error> {
        self.http.call(Method::POST, "/v1/certificate/key", &[], Repeat::Freely)
    }

    /// That key's signature on the signed part of a certificate or of a signing request.
    pub fn sign_with_next_key(&self, der: &[u8]) -> Result<Vec<u8>, Error> {
        self.http.call(Method::POST, "/v1/certificate/signature", der, Repeat::Freely)
    }

    /// Installs a chain in PEM, for that key or for the present one. New connections get it at once.
    pub fn put_certificate(&self, chain: &str) -> Result<CertificateInfo, Error> {
        self.http.send(Method::PUT, "/v1/certificate", chain.as_bytes())
    }

    /// The settings for the next start.
    pub fn network(&self) -> Result<Network, Error> {
        self.http.get("/v1/network")
    }

    /// They take effect at the next start.
    pub fn put_network(&self, network: &Network) -> Result<Network, Error> {
        self.http.send(Method::PUT, "/v1/network", &encode(network))
    }

    /// The appliance comes back locked.
    pub fn restart(&self) -> Result<(), Error> {
        self.http.call(Method::POST, "/v1/restart", &[], Repeat::Never).map(drop)
    }

    /// Raw samples of the noise source, a byte each.
    pub fn noise(&self, samples: usize) -> Result<Vec<u8>, Error> {
        self.http.call(Method::GET, &format!("/v1/noise?samples={samples}"), &[], Repeat::Freely)
    }
}
