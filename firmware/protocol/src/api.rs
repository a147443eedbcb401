//! The JSON replies of the HTTP API. Integers that may exceed 2^53 are decimal strings.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use scotopic_isa::boards::{Chip, DEFAULT_CHIP};
use serde::{Deserialize, Serialize};

use crate::Engine;
use crate::{Error, KeyView, SetupId, Stats, limits};

/// In the `keys` parameter, stands for the next key file of the body.
pub const INLINE_KEY: &str = "-";
/// The kind of a key for a quadratic function.
pub const FUNCTION_KEY: &str = "qf-key";
/// Holds [`Costs`] as JSON.
pub const COSTS_HEADER: &str = "Scotopic-Costs";

/// Checks the name of a key, a set or a credential. A valid one needs no escaping in a URL, a log or JSON.
pub fn check_name(name: &str) -> Result<(), Error> {
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-');
    let valid = name.len() <= limits::MAX_NAME_BYTES
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(plain);
    valid.then_some(()).ok_or(Error::Name)
}

named! {
    /// Where an appliance is in its life. One that is unprovisioned does not join the network.
    State {
        Locked = "locked",
        Operational = "operational",
        Failed = "failed",
    }
}

/// `GET /v1/health`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    pub state: State,
    pub engine: String,
    /// As `boards.toml` names it. Its rates stand behind the appliance's derived times.
    #[serde(default)]
    pub chip: String,
    pub cores: usize,
    pub curves: Vec<String>,
    /// Whether it was provisioned to allow the schemes that are not secure.
    #[serde(default)]
    pub insecure: bool,
    /// The name in its [mark](crate::identity::parse_mark).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub card: Option<String>,
    pub limits: Limits,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub building: Option<Building>,
    /// Why the appliance is not operational. The status is then 503.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Refusal>,
}

impl Health {
    /// A chip that this build does not know counts as the default one.
    pub fn engine(&self) -> Engine<'_> {
        Engine { name: &self.engine, chip: Chip::named(&self.chip).unwrap_or(DEFAULT_CHIP) }
    }
}

/// A table that the appliance is building for its keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Building {
    pub curve: String,
    pub bits: u32,
    /// Of its 2^`bits`.
    pub entries: u64,
}

/// `GET /v1/timing`: the request before it on its connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// From its first byte on the wire to its reply's last. Only the rtl engine has the clock for this.
    pub request_ms: Option<f64>,
    /// When that was, by the same clock.
    pub ended_ms: Option<f64>,
    /// If it was a computation.
    pub stats: Option<Stats>,
}

/// The [`limits`] of the protocol, and those of an appliance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub dimension: usize,
    pub key_entries: usize,
    pub keys_per_request: usize,
    pub pairs: usize,
    pub result_bound: String,
    pub stored_keys: usize,
    /// For a body of pairs, of a set, or of a quadratic decryption. Other routes have limits of their own.
    pub body_bytes: usize,
    pub connections: usize,
    pub idle_seconds: u64,
}

/// What is public about a stored key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyInfo {
    pub name: String,
    /// [`FUNCTION_KEY`], or the name in the header of another scheme's file.
    pub kind: String,
    /// The set-up's id in hex, if the key names one.
    pub setup_id: Option<String>,
    #[serde(flatten)]
    pub function: Option<FunctionInfo>,
    /// What another scheme says of its key.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub details: BTreeMap<String, String>,
}

/// The kind of key that a file is meant as, and its set-up.
pub fn key_kind(file: &[u8]) -> Result<(&str, SetupId), Error> {
    Ok(match crate::named::header(file)? {
        Some(header) => (header.curve, header.setup),
        None => (FUNCTION_KEY, crate::file::open(file, crate::Kind::FunctionKey)?.0.setup),
    })
}

/// What is public about a key for a quadratic function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionInfo {
    pub curve: String,
    pub n: usize,
    /// Whether F is stored as a diagonal.
    pub diagonal: bool,
    pub result_bound: String,
    pub weight_bound: Option<u32>,
    pub constant_time: bool,
}

impl KeyInfo {
    pub fn new(name: &str, key: &KeyView<'_>) -> KeyInfo {
        let function = FunctionInfo {
            curve: key.header().curve.into(),
            n: key.n(),
            diagonal: key.diagonal().is_some(),
            result_bound: key.result_bound().to_string(),
            weight_bound: key.weight_bound().filter(|&bound| bound < crate::limits::ANY_WEIGHT),
            constant_time: key.constant_time(),
        };
        KeyInfo { function: Some(function), ..KeyInfo::of_kind(name, FUNCTION_KEY, key.header().setup) }
    }

    /// With no details.
    pub fn of_kind(name: &str, kind: &str, setup: SetupId) -> KeyInfo {
        let setup_id = setup.is_known().then(|| setup.to_string());
        KeyInfo { name: name.into(), kind: kind.into(), setup_id, function: None, details: BTreeMap::new() }
    }
}

/// The [`COSTS_HEADER`] of a reply whose body is a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Costs {
    /// The request's own work.
    pub stats: Stats,
    /// Loading a key that the request brought.
    pub setup: Stats,
    /// Instructions spent on TCP and TLS, which `stats` leaves out.
    pub network_instructions: Option<u64>,
    /// Whether the work ran in constant time. A scheme that promises nothing says no.
    #[serde(default)]
    pub constant_time: bool,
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

named! {
    /// What a set of keys lets a client learn.
    Output {
        /// Each key's result.
        Scores = "scores",
        /// Only which key has the largest.
        Label = "label",
    }
}

/// The rules of a set of keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetPolicy {
    pub output: Output,
    /// How many requests the set answers on this appliance. [`Output::Label`] needs one.
    pub quota: Option<u32>,
}

/// What is public about a stored set of keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetInfo {
    pub name: String,
    pub keys: usize,
    pub curve: String,
    /// The dimension of the ciphertexts that it takes.
    pub n: usize,
    /// What its projection takes them to, if it has one.
    pub projected_n: Option<usize>,
    pub output: Output,
    pub constant_time: bool,
    pub quota: Option<u32>,
    /// Requests that have counted against the quota.
    pub spent: u32,
}

/// `PUT /v1/sets/NAME`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetReply {
    pub set: SetInfo,
    pub stats: Stats,
}

/// `GET /v1/sets`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetList {
    pub sets: Vec<SetInfo>,
}

/// `POST /v1/qf/decrypt` with a set that gives only a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LabelReply {
    /// The first key with the largest result, counting from zero.
    pub label: usize,
}

/// The name of an empty file that ends a set whose largest result is not its answer, as with votes or a regression.
pub const UNRANKED: &str = "unranked-results";

/// `POST /v1/qf/decrypt-batch`. A set gives one of the lists, with an entry for each ciphertext.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct BatchReply {
    /// As in [`DecryptReply`], always of a fixed width.
    pub results: Option<Vec<Vec<Option<String>>>>,
    /// `None` where the set gives no label.
    pub labels: Option<Vec<Option<usize>>>,
    pub unranked: bool,
}

/// `POST /v1/qf/decrypt`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecryptReply {
    /// In the order of the keys. In constant time each has a sign and a fixed width, and `None`
    /// stands for no result within the key's bound; otherwise that is a refusal.
    pub results: Vec<Option<String>>,
    /// Instructions spent on TCP and TLS, which `stats` leaves out.
    pub network_instructions: Option<u64>,
    /// The request's own work.
    pub stats: Stats,
    /// Loading the request's inline keys, and building a table if it needed one.
    pub setup: Stats,
    /// Whether the set is [unranked](UNRANKED).
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub unranked: bool,
    /// Present exactly when the request ran in constant time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
    /// With `timeline=true`: the counts since the request began, at the start of each job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Vec<Stats>>,
}

/// How long a constant-time request's search was held, by the appliance's clock. `stats` leaves the wait out.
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
    /// Instructions spent on TCP and TLS, which `stats` leaves out.
    pub network_instructions: Option<u64>,
    /// With `timeline=true`: the counts since the request began, at the start of each job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Vec<Stats>>,
}

/// `POST /v1/pairings/check`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckReply {
    /// Whether the product of the pairings is one.
    pub is_one: bool,
    pub stats: Stats,
}

/// A loaded microcode pack, and the reply to `PUT /v1/packs/NAME`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackInfo {
    pub name: String,
    pub curve: String,
    /// For one pairing on one core.
    pub pairing_cycles: u64,
}

/// `GET /v1/packs`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackList {
    pub packs: Vec<PackInfo>,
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
