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
mod transport;

use std::io::Read;
use std::time::Duration;

use scotopic_protocol::api::{self, Health, KeyInfo, KeyReply, TableInfo, TableReply};
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{PairsView, Stats, file};
use ureq::http::Method;
use zeroize::Zeroizing;

pub use error::Error;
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

/// The reply to [`Client::decrypt`].
#[derive(Clone, Debug, PartialEq)]
pub struct Decryption {
    /// In the order of the keys.
    pub results: Vec<i64>,
    /// The request's own work.
    pub stats: Stats,
    /// Loading the request's key files, and building a table if it needed one.
    pub setup: Stats,
    /// Instructions spent on TCP, which `stats` leaves out.
    pub network_instructions: Option<u64>,
}

/// The reply to [`Client::pairings`].
#[derive(Clone, Debug, PartialEq)]
pub struct Pairings {
    /// For each pair, the bytes of its element of GT.
    pub results: Vec<Vec<u8>>,
    pub stats: Stats,
    /// Instructions spent on TCP, which `stats` leaves out.
    pub network_instructions: Option<u64>,
}

/// The address of an appliance. Each call makes its own connection, so a client outlives restarts.
#[derive(Clone, Debug)]
pub struct Client(Transport);

impl Client {
    /// Takes `http://HOST:PORT` or `HOST:PORT`, and does not connect yet.
    pub fn new(url: &str) -> Result<Client, Error> {
        Client::with_timeout(url, Some(DEFAULT_TIMEOUT))
    }

    /// As [`Client::new`], giving up once the appliance has neither read nor written for `timeout`.
    pub fn with_timeout(url: &str, timeout: Option<Duration>) -> Result<Client, Error> {
        Transport::new(url, timeout).map(Client)
    }

    pub fn url(&self) -> &str {
        self.0.url()
    }

    pub fn health(&self) -> Result<Health, Error> {
        self.0.get("/v1/health")
    }

    /// The stored keys.
    pub fn keys(&self) -> Result<Vec<KeyInfo>, Error> {
        Ok(self.0.get::<api::KeyList>("/v1/keys")?.keys)
    }

    /// Stores a function key file.
    pub fn put_key(&self, name: &str, key: &[u8]) -> Result<KeyReply, Error> {
        self.0.send(Method::PUT, &key_path(name)?, key)
    }

    pub fn delete_key(&self, name: &str) -> Result<(), Error> {
        self.0.delete(&key_path(name)?)
    }

    /// Decrypts a ciphertext file with each key.
    pub fn decrypt(&self, keys: &[Key<'_>], ciphertext: &[u8]) -> Result<Decryption, Error> {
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
        let reply: api::DecryptReply = self.0.send(Method::POST, &path, &Zeroizing::new(files.concat()))?;
        Ok(Decryption {
            results: self.results(&reply.results, keys.len(), |text| text.parse().ok())?,
            stats: reply.stats,
            setup: reply.setup,
            network_instructions: reply.network_instructions,
        })
    }

    /// Computes each pairing of a pairs file.
    pub fn pairings(&self, pairs: &[u8]) -> Result<Pairings, Error> {
        let reply: api::PairingsReply = self.0.send(Method::POST, "/v1/pairings", pairs)?;
        let pairs = PairsView::parse(pairs)?;
        let element = |text: &str| hex::decode(text).ok().filter(|bytes| bytes.len() == pairs.header().gt_bytes());
        Ok(Pairings {
            results: self.results(&reply.results, pairs.count(), element)?,
            stats: reply.stats,
            network_instructions: reply.network_instructions,
        })
    }

    /// The discrete-logarithm tables.
    pub fn tables(&self) -> Result<Vec<TableInfo>, Error> {
        Ok(self.0.get::<api::TableList>("/v1/tables")?.tables)
    }

    /// Streams a table file of `length` bytes.
    pub fn put_table(&self, curve: &str, table: impl Read, length: u64) -> Result<TableReply, Error> {
        self.0.stream(Method::PUT, &table_path(curve)?, table, length)
    }

    /// Has the appliance build a table of 2^`bits` entries on its cores.
    pub fn build_table(&self, curve: &str, bits: u32, fingerprint_bits: u32) -> Result<TableReply, Error> {
        let path = format!("{}?bits={bits}&fingerprint_bits={fingerprint_bits}", table_path(curve)?);
        self.0.send(Method::POST, &path, &[])
    }

    pub fn delete_table(&self, curve: &str) -> Result<(), Error> {
        self.0.delete(&table_path(curve)?)
    }

    fn results<T>(&self, texts: &[String], count: usize, read: impl Fn(&str) -> Option<T>) -> Result<Vec<T>, Error> {
        if texts.len() != count {
            return Err(self.0.unexpected(format!("it has {} results instead of {count}", texts.len())));
        }
        let results = texts.iter().map(|text| read(text)).collect::<Option<_>>();
        results.ok_or_else(|| self.0.unexpected("a result is malformed".into()))
    }
}

fn key_path(name: &str) -> Result<String, Error> {
    api::check_key_name(name)?;
    Ok(format!("/v1/keys/{name}"))
}

fn table_path(curve: &str) -> Result<String, Error> {
    file::check_curve_name(curve)?;
    Ok(format!("/v1/tables/{curve}"))
}
