//! A blocking client for the appliance's API. `cargo doc -p scotopic-client --open` shows this page.
//!
//! Keys, ciphertexts and tables travel as their binary files, which the appliance checks.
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
mod pairings;
mod replies;
mod transport;
mod url;

use std::io::Read;
use std::time::Duration;

use scotopic_protocol::admin::Token;
use scotopic_protocol::api::{self, Health, KeyInfo, KeyReply, SetInfo, SetPolicy, SetReply, TableInfo, TableReply};
use scotopic_protocol::file;
use scotopic_protocol::limits::{MAX_KEYS, within};
use ureq::http::Method;
use zeroize::Zeroizing;

pub use compute::Computed;
pub use error::Error;
pub use replies::{Decryption, Pairings, Revealed};
/// The types of the requests and replies.
pub use scotopic_protocol as protocol;
use transport::{Repeat, Transport};
pub use url::normal_url;

/// How long [`Client::new`] lets an appliance stay silent.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
/// See [`Client::with_patience`].
pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(4);

/// A key for a request.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// The name of a key that the appliance holds.
    Stored(&'a str),
    /// A key's file, which the appliance forgets after the request.
    File(&'a [u8]),
}

/// Whom to trust, and as whom to speak.
#[derive(Clone, Debug)]
pub struct Access {
    /// In PEM: the appliances' own certificates, or their issuer's. Nothing else is trusted.
    pub certificates: String,
    /// Health checks and unlocking need none.
    pub token: Option<Token>,
}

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

    /// A client that speaks as another credential.
    pub fn with_token(&self, token: Token) -> Client {
        let mut client = self.clone();
        client.http.token = Some(token);
        client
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

    /// Succeeds for a locked or failed appliance too; see its `state`.
    pub fn health(&self) -> Result<Health, Error> {
        let (answer, _) = self.http.answer(Method::GET, "/v1/health", &[], Repeat::Freely)?;
        serde_json::from_slice(&answer.body).or_else(|_| self.http.parse(&self.http.success(answer)?))
    }

    /// The stored keys.
    pub fn keys(&self) -> Result<Vec<KeyInfo>, Error> {
        Ok(self.http.get::<api::KeyList>("/v1/keys")?.keys)
    }

    /// Stores a key's file, of any scheme.
    pub fn put_key(&self, name: &str, key: &[u8]) -> Result<KeyReply, Error> {
        self.http.send(Method::PUT, &member("keys", name)?, key)
    }

    /// Requests that are using the key are stopped.
    pub fn delete_key(&self, name: &str) -> Result<(), Error> {
        self.http.delete(&member("keys", name)?)
    }

    /// Decrypts a ciphertext file with each key.
    pub fn decrypt(&self, keys: &[Key<'_>], ciphertext: &[u8]) -> Result<Decryption, Error> {
        self.try_decrypt(keys, ciphertext)?.complete()
    }

    /// As [`Client::decrypt`]. In constant time, a key that gives no result does not fail the call.
    pub fn try_decrypt(&self, keys: &[Key<'_>], ciphertext: &[u8]) -> Result<Decryption<Option<i64>>, Error> {
        within("the number of keys", keys.len(), 1, MAX_KEYS)?;
        let (mut names, mut files) = (Vec::new(), Vec::new());
        for key in keys {
            match *key {
                Key::Stored(name) => names.push(api::check_name(name).map(|()| name)?),
                Key::File(key) => {
                    names.push(api::INLINE_KEY);
                    files.push(key);
                }
            }
        }
        files.push(ciphertext);
        let body = self.post_decryption(&format!("keys={}", names.join(",")), &Zeroizing::new(files.concat()))?;
        self.decryption(self.http.parse(&body)?, keys.len())
    }

    /// The stored sets of keys.
    pub fn sets(&self) -> Result<Vec<SetInfo>, Error> {
        Ok(self.http.get::<api::SetList>("/v1/sets")?.sets)
    }

    /// Stores function key files as a set, with its whole quota unspent. A projection's file may come first.
    pub fn put_set(&self, name: &str, keys: &[&[u8]], policy: SetPolicy) -> Result<SetReply, Error> {
        let quota = policy.quota.map(|quota| format!("&quota={quota}")).unwrap_or_default();
        let path = format!("{}?output={}{quota}", member("sets", name)?, policy.output.name());
        self.http.send(Method::PUT, &path, &Zeroizing::new(keys.concat()))
    }

    /// Its keys and its count of requests go with it.
    pub fn delete_set(&self, name: &str) -> Result<(), Error> {
        self.http.delete(&member("sets", name)?)
    }

    /// Decrypts a ciphertext file with a stored set.
    pub fn decrypt_set(&self, name: &str, ciphertext: &[u8]) -> Result<Revealed, Error> {
        api::check_name(name)?;
        let body = self.post_decryption(&format!("set={name}"), ciphertext)?;
        if let Ok(api::LabelReply { label }) = serde_json::from_slice(&body) {
            return Ok(Revealed::Label(label));
        }
        let reply: api::DecryptReply = self.http.parse(&body)?;
        let count = reply.results.len();
        Ok(Revealed::Scores(self.decryption(reply, count)?.into()))
    }

    fn post_decryption(&self, query: &str, body: &[u8]) -> Result<Vec<u8>, Error> {
        let path = flagged(format!("/v1/qf/decrypt?{query}"), "constant_time", self.constant_time);
        self.http.call(Method::POST, &flagged(path, "timeline", self.timeline), body, Repeat::Freely)
    }

    fn decryption(&self, reply: api::DecryptReply, keys: usize) -> Result<Decryption<Option<i64>>, Error> {
        if self.constant_time && reply.hold.is_none() {
            return Err(self.http.unexpected("it did not run in constant time".into()));
        }
        let integer = |text: &Option<String>| text.as_deref().map(str::parse).transpose().ok();
        Ok(Decryption {
            results: self.results(&reply.results, keys, integer)?,
            hold: reply.hold,
            timeline: reply.timeline,
            stats: reply.stats,
            setup: reply.setup,
            network_instructions: reply.network_instructions,
        })
    }

    /// The discrete-logarithm tables.
    pub fn tables(&self) -> Result<Vec<TableInfo>, Error> {
        Ok(self.http.get::<api::TableList>("/v1/tables")?.tables)
    }

    /// Streams a table file of `length` bytes.
    pub fn put_table(&self, curve: &str, table: impl Read, length: u64) -> Result<TableReply, Error> {
        self.http.stream(Method::PUT, &table_path(curve)?, table, length)
    }

    /// Has the appliance build a table of 2^`bits` entries on its cores.
    pub fn build_table(&self, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<TableReply, Error> {
        let path = format!("{}?bits={bits}&fingerprint_bits={fingerprint_bits}", table_path(curve)?);
        self.http.send(Method::POST, &flagged(path, "timeline", self.timeline), &[])
    }

    /// The curve then gets an automatic table on its next use.
    pub fn delete_table(&self, curve: &str) -> Result<(), Error> {
        self.http.delete(&table_path(curve)?)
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

fn table_path(curve: &str) -> Result<String, Error> {
    file::check_curve_name(curve)?;
    Ok(format!("/v1/tables/{curve}"))
}
