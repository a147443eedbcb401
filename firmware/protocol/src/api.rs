//! The JSON replies of the HTTP API. Integers that may exceed 2^53 are decimal strings.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{Error, KeyView, Stats, limits};

/// In the `keys` parameter, stands for the next key file of the body.
pub const INLINE_KEY: &str = "-";

/// Checks the name of a stored key. A valid one needs no escaping in a URL, a log or JSON.
pub fn check_key_name(name: &str) -> Result<(), Error> {
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-');
    let valid = name.len() <= limits::MAX_KEY_NAME
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(plain);
    valid.then_some(()).ok_or(Error::KeyName)
}

/// `GET /v1/health`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    pub engine: String,
    pub cores: usize,
    pub curves: Vec<String>,
    pub limits: Limits,
    /// Constant-time requests that have missed their deadline.
    pub overruns: u64,
}

/// The [`limits`] of an appliance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub dimension: usize,
    pub key_entries: usize,
    pub keys_per_request: usize,
    pub pairs: usize,
    pub result_bound: String,
    pub stored_keys: usize,
    /// For every body but a table's.
    pub body_bytes: usize,
}

impl Limits {
    /// The protocol's limits, with the two that depend on an appliance's memory.
    pub fn new(stored_keys: usize, body_bytes: usize) -> Limits {
        Limits {
            dimension: limits::MAX_DIMENSION,
            key_entries: limits::MAX_ENTRIES,
            keys_per_request: limits::MAX_KEYS,
            pairs: limits::MAX_PAIRS,
            result_bound: limits::MAX_RESULT_BOUND.to_string(),
            stored_keys,
            body_bytes,
        }
    }
}

/// What is public about a stored key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyInfo {
    pub name: String,
    pub curve: String,
    pub n: usize,
    /// Whether F is stored as a diagonal.
    pub diagonal: bool,
    pub result_bound: String,
    pub weight_bound: Option<u32>,
    pub constant_time: bool,
    /// The set-up's id in hex, if the key names one.
    pub setup_id: Option<String>,
}

impl KeyInfo {
    pub fn new(name: &str, key: &KeyView<'_>) -> KeyInfo {
        let header = key.header();
        KeyInfo {
            name: name.into(),
            curve: header.curve.into(),
            n: key.n(),
            diagonal: key.diagonal().is_some(),
            result_bound: key.result_bound().to_string(),
            weight_bound: key.weight_bound(),
            constant_time: key.constant_time(),
            setup_id: header.setup.is_known().then(|| header.setup.to_string()),
        }
    }
}

/// `GET /v1/keys`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyList {
    pub keys: Vec<KeyInfo>,
}

/// `PUT /v1/keys/NAME`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyReply {
    pub key: KeyInfo,
    pub stats: Stats,
}

/// `POST /v1/qf/decrypt`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecryptReply {
    /// In the order of the keys. In constant time each has a sign and a fixed width, and `None`
    /// stands for no result within the key's bound; otherwise that is a refusal.
    pub results: Vec<Option<String>>,
    /// Instructions spent on TCP, which `stats` leaves out.
    pub network_instructions: Option<u64>,
    /// The request's own work.
    pub stats: Stats,
    /// Loading the request's inline keys, and building a table if it needed one.
    pub setup: Stats,
    /// Present exactly when the request ran in constant time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
    /// With `timeline=true`: the counts since the request began, at the start of each job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Vec<Stats>>,
}

/// How long a constant-time reply was held, by the appliance's clock. `stats` leaves the wait out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub deadline_ms: f64,
    pub wait_ms: f64,
}

/// `POST /v1/pairings`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PairingsReply {
    /// For each pair, the bytes of its element of GT in hex.
    pub results: Vec<String>,
    pub stats: Stats,
    /// Instructions spent on TCP, which `stats` leaves out.
    pub network_instructions: Option<u64>,
    /// With `timeline=true`: the counts since the request began, at the start of each job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Vec<Stats>>,
}

/// A discrete-logarithm table of 2^`bits` entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableInfo {
    pub curve: String,
    pub bits: u32,
    pub fingerprint_bits: u32,
}

/// `GET /v1/tables`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableList {
    pub tables: Vec<TableInfo>,
}

/// `PUT` and `POST /v1/tables/CURVE`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableReply {
    pub table: TableInfo,
    pub stats: Stats,
    /// With `timeline=true`: the counts since the request began, at the start of each job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Vec<Stats>>,
}

/// The body of every reply with a 4xx or 5xx status.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorReply {
    pub error: Refusal,
}

/// Why a request was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// For programs: a stable name in snake case.
    pub code: String,
    /// For people.
    pub message: String,
}
