//! Whom a command trusts, and as whom it speaks.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use scotopic_client::{Access, Client, DEFAULT_TIMEOUT};

use crate::{files, secrets};

#[derive(clap::Args)]
pub struct AccessArgs {
    /// The certificates to trust, in PEM [default: that of a `scotopic serve` at this address]
    #[arg(long, value_name = "FILE", env = "SCOTOPIC_CA")]
    ca: Option<PathBuf>,
    /// The token to send [default: the administrator's of a `scotopic serve` at this address]
    #[arg(long, value_name = "FILE", env = "SCOTOPIC_TOKEN_FILE")]
    token_file: Option<PathBuf>,
    /// Give up on an appliance that is silent for this long [default: 600; none for a private one]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
}

impl AccessArgs {
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout.map(|seconds| Duration::from_secs(seconds.into()))
    }

    pub fn ca(&self) -> Option<&Path> {
        self.ca.as_deref()
    }

    pub fn client(&self, url: &str) -> Result<Client> {
        let url = scotopic_client::normal_url(url)?;
        // What `serve` left goes only to an appliance that has its certificate.
        let served = Served::at_url(&url).filter(|served| self.ca.is_none() && served.ca().is_file());
        let ca = self.ca.clone().or(served.as_ref().map(Served::ca));
        let ca =
            ca.with_context(|| format!("give --ca, with the certificate of the appliance at {url} or of its issuer"))?;
        let token = self.token_file.clone().or(served.map(|served| served.token()).filter(|path| path.is_file()));
        let access = Access {
            certificates: files::parse(&ca, |bytes| anyhow::Ok(String::from_utf8_lossy(bytes).into_owned()))?,
            token: token.as_deref().map(secrets::read_token).transpose()?,
        };
        Client::with_timeout(&url, &access, self.timeout().or(Some(DEFAULT_TIMEOUT))).context(files::name(&ca))
    }
}

/// The files that `scotopic serve` keeps while it runs, by which other commands reach it.
pub struct Served {
    folder: PathBuf,
    stem: String,
}

impl Served {
    pub fn at(address: SocketAddr) -> Option<Served> {
        Some(Served { folder: scotopic_client::state_folder()?, stem: format!("{}-{}", address.ip(), address.port()) })
    }

    fn at_url(url: &str) -> Option<Served> {
        Served::at(url.strip_prefix("https://")?.replace("localhost", "127.0.0.1").parse().ok()?)
    }

    pub fn ca(&self) -> PathBuf {
        self.file("pem")
    }

    pub fn token(&self) -> PathBuf {
        self.file("token")
    }

    pub fn passphrase(&self) -> PathBuf {
        self.file("passphrase")
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn remove(&self) {
        // Most of them are usually not there.
        [self.ca(), self.token(), self.passphrase()].iter().for_each(|path| drop(fs::remove_file(path)));
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.stem))
    }
}
