//! A blocking client for the appliance's HTTP API.
//!
//! Keys, ciphertexts and tables travel as their binary files, which the appliance checks.
//!
//! ```no_run
//! use scotopic_client::{Client, Key};
//!
//! let client = Client::new("http://127.0.0.1:8080")?;
//! client.put_key("sum", &std::fs::read("sum.key")?)?;
//! let reply = client.decrypt(&[Key::Stored("sum")], &std::fs::read("data.ct")?)?;
//! println!("{}", reply.results[0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod replies;
mod transport;

use std::io::Read;
use std::time::Duration;

use scotopic_protocol::api::{self, Health, KeyInfo, KeyReply, TableInfo, TableReply};
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{PairsView, file};
use ureq::http::Method;
use zeroize::Zeroizing;

pub use error::Error;
pub use replies::{Decryption, Pairings};
use transport::Transport;

/// How long [`Client::new`] lets an appliance stay silent.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// A key to decrypt with.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    /// The name of a key that the appliance holds.
    Stored(&'a str),
    /// A function key file, which the appliance forgets after the request.
    File(&'a [u8]),
}

/// The address of an appliance. Each call makes its own connection, so a client outlives restarts.
#[derive(Clone, Debug)]
pub struct Client {
    http: Transport,
    constant_time: bool,
    timeline: bool,
}

impl Client {
    /// Takes `http://HOST:PORT` or `HOST:PORT`, and does not connect yet.
    pub fn new(url: &str) -> Result<Client, Error> {
        Client::with_timeout(url, Some(DEFAULT_TIMEOUT))
    }

    /// As [`Client::new`], giving up once the appliance has neither read nor written for `timeout`.
    pub fn with_timeout(url: &str, timeout: Option<Duration>) -> Result<Client, Error> {
        Ok(Client { http: Transport::new(url, timeout)?, constant_time: false, timeline: false })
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

    pub fn url(&self) -> &str {
        self.http.url()
    }

    pub fn health(&self) -> Result<Health, Error> {
        self.http.get("/v1/health")
    }

    /// The stored keys.
    pub fn keys(&self) -> Result<Vec<KeyInfo>, Error> {
        Ok(self.http.get::<api::KeyList>("/v1/keys")?.keys)
    }

    /// Stores a function key file.
    pub fn put_key(&self, name: &str, key: &[u8]) -> Result<KeyReply, Error> {
        self.http.send(Method::PUT, &key_path(name)?, key)
    }

    pub fn delete_key(&self, name: &str) -> Result<(), Error> {
        self.http.delete(&key_path(name)?)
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
                Key::Stored(name) => names.push(api::check_key_name(name).map(|()| name)?),
                Key::File(key) => {
                    names.push(api::INLINE_KEY);
                    files.push(key);
                }
            }
        }
        files.push(ciphertext);
        let path = format!("/v1/qf/decrypt?keys={}", names.join(","));
        let path = flagged(flagged(path, "constant_time", self.constant_time), "timeline", self.timeline);
        let reply: api::DecryptReply = self.http.send(Method::POST, &path, &Zeroizing::new(files.concat()))?;
        if self.constant_time && reply.hold.is_none() {
            return Err(self.http.unexpected("it did not run in constant time".into()));
        }
        let integer = |text: &Option<String>| text.as_deref().map(str::parse).transpose().ok();
        Ok(Decryption {
            results: self.results(&reply.results, keys.len(), integer)?,
            hold: reply.hold,
            timeline: reply.timeline,
            stats: reply.stats,
            setup: reply.setup,
            network_instructions: reply.network_instructions,
        })
    }

    /// Computes each pairing of a pairs file.
    pub fn pairings(&self, pairs: &[u8]) -> Result<Pairings, Error> {
        let path = flagged("/v1/pairings".into(), "timeline", self.timeline);
        let reply: api::PairingsReply = self.http.send(Method::POST, &path, pairs)?;
        let pairs = PairsView::parse(pairs)?;
        let element = |text: &String| hex::decode(text).ok().filter(|bytes| bytes.len() == pairs.header().gt_bytes());
        Ok(Pairings {
            results: self.results(&reply.results, pairs.count(), element)?,
            timeline: reply.timeline,
            stats: reply.stats,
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

fn key_path(name: &str) -> Result<String, Error> {
    api::check_key_name(name)?;
    Ok(format!("/v1/keys/{name}"))
}

fn table_path(curve: &str) -> Result<String, Error> {
    file::check_curve_name(curve)?;
    Ok(format!("/v1/tables/{curve}"))
}
