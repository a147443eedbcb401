//! A blocking client for the appliance's API. `cargo doc -p scotopic-client --open` shows this page.
//!
//! Keys, ciphertexts and tables travel as their binary files, which the appliance checks. No call sends a master
//! key, or a secret key that stays on the host.
//!
//! ```no_run
//! use scotopic_client::{Access, Client, Key};
//!
//! let token = std::fs::read_to_string("admin.token")?.trim().parse()?;
//! let access = Access { certificates: std::fs::read_to_string("ca.pem")?, token: Some(token) };
//! let client = Client::new("https://127.0.0.1:8443", &access)?;
//! client.put_key("sum", &std::fs::read("sum.key")?)?;
//! let reply = client.decrypt(&[Key::Stored("sum")], &std::fs::read("data.ct")?)?;
//! println!("{}", reply.results[0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(missing_docs)]

mod admin;
mod compute;
mod error;
mod identity;
mod pairings;
mod qf;
mod records;
mod replies;
mod tables;
mod transport;
mod url;
mod withheld;

use std::time::Duration;

pub use admin::Consent;
pub use compute::Computed;
pub use error::Error;
pub use records::state_folder;
pub use replies::{Batch, Decryption, Pairings, Revealed};
/// The types of the requests and replies.
pub use scotopic_protocol as protocol;
use scotopic_protocol::api::{self, Health, KeyInfo, KeyReply};
pub use scotopic_protocol::remote::Key;
pub use transport::{Access, DEFAULT_PATIENCE};
use transport::{Repeat, Transport};
use ureq::http::Method;
pub use url::normal_url;

/// How long [`Client::new`] lets an appliance stay silent.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// The address of an appliance. Its clones share their connections.
///
/// A call whose connection breaks, or that finds the appliance busy, is made again. So a client
/// outlives restarts, and a call may spend more than one request of a quota.
#[derive(Clone, Debug)]
pub struct Client {
    http: Transport,
    constant_time: bool,
    timeline: bool,
    pack: Option<String>,
}

impl Client {
    /// Takes `https://HOST:PORT` or `HOST:PORT`, and does not connect yet.
    pub fn new(url: &str, access: &Access) -> Result<Client, Error> {
        Client::with_timeout(url, access, Some(DEFAULT_TIMEOUT))
    }

    /// As [`Client::new`], giving up once the appliance has neither read nor written for `timeout`.
    pub fn with_timeout(url: &str, access: &Access, timeout: Option<Duration>) -> Result<Client, Error> {
        Ok(Client { http: Transport::new(url, access, timeout)?, constant_time: false, timeline: false, pack: None })
    }

    /// A client that pauses for at most this long in all between the attempts of one call.
    pub fn with_patience(&self, patience: Duration) -> Client {
        let mut client = self.clone();
        client.http.patience = patience;
        client
    }

    /// A client that keeps its record of each card in this folder, or keeps none. The default is `cards` in the
    /// [`state_folder`].
    pub fn with_records(&self, folder: Option<std::path::PathBuf>) -> Client {
        let mut client = self.clone();
        client.http.records = folder.map(records::Records);
        client
    }

    /// A client that shares no connection with this one.
    pub fn with_own_connections(&self) -> Client {
        Client { http: self.http.with_own_connections(), ..self.clone() }
    }

    /// A client whose decryptions run in constant time, whatever their keys' policy. Loading a key
    /// file does so only if the file itself has the policy.
    pub fn in_constant_time(&self) -> Client {
        Client { constant_time: true, ..self.clone() }
    }

    /// A client whose decryptions, pairings and table builds report the counts at the start of each job.
    pub fn with_timeline(&self) -> Client {
        Client { timeline: true, ..self.clone() }
    }

    /// In the form `https://HOST:PORT`.
    pub fn url(&self) -> &str {
        self.http.url()
    }

    /// Whether it speaks with a credential.
    pub fn has_token(&self) -> bool {
        self.http.token.is_some()
    }

    /// Succeeds for a locked or failed appliance too; see its `state`.
    pub fn health(&self) -> Result<Health, Error> {
        let (answer, _) = self.http.answer(Method::GET, "/v1/health", &[], Repeat::Freely)?;
        serde_json::from_slice(&answer.body).or_else(|_| self.http.parse(&self.http.success(answer)?))
    }

    /// What the last call took, if this client and its clones have made no other since, and none at the same time.
    pub fn timing(&self) -> Result<api::Timing, Error> {
        self.http.get("/v1/timing")
    }

    /// The stored keys.
    pub fn keys(&self) -> Result<Vec<KeyInfo>, Error> {
        Ok(self.http.get::<api::KeyList>("/v1/keys")?.keys)
    }

    /// Stores a key's file, of any scheme.
    pub fn put_key(&self, name: &str, key: &[u8]) -> Result<KeyReply, Error> {
        self.http.send(Method::PUT, &member("keys", name)?, withheld::own_key(key)?)
    }

    /// Requests that are using the key are stopped.
    pub fn delete_key(&self, name: &str) -> Result<(), Error> {
        self.http.delete(&member("keys", name)?)
    }

    fn results<S, T>(&self, texts: &[S], count: usize, read: impl Fn(&S) -> Option<T>) -> Result<Vec<T>, Error> {
        if texts.len() != count {
            return Err(self.http.unexpected(format!("it has {} results instead of {count}", texts.len())));
        }
        let results = texts.iter().map(read).collect::<Option<_>>();
        results.ok_or_else(|| self.http.unexpected("a result is malformed".into()))
    }
}

fn flagged(path: String, flag: &str, set: bool) -> String {
    let separator = if path.contains('?') { '&' } else { '?' };
    if set { format!("{path}{separator}{flag}=true") } else { path }
}

fn member(collection: &str, name: &str) -> Result<String, Error> {
    api::check_name(name)?;
    Ok(format!("/v1/{collection}/{name}"))
}
