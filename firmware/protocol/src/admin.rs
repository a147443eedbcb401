//! The JSON of the routes that administer an appliance. A request refuses fields that it does not know.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::net::IpAddr;

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::Error;
use crate::identity::KeySource;

/// A passphrase, or other text that is wiped when dropped.
pub type Secret = Zeroizing<String>;

/// The secret of a credential, sent as `Authorization: Bearer TOKEN`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Secret", into = "Secret")]
pub struct Token(Secret);

impl Token {
    pub const DIGITS: usize = 64;

    pub fn from_random(bytes: &[u8; Self::DIGITS / 2]) -> Token {
        Token(hex(bytes))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Random bytes as text.
pub fn hex(bytes: &[u8]) -> Secret {
    let mut text = Secret::new(String::with_capacity(2 * bytes.len()));
    let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    text.extend(nibbles.map(|nibble| char::from(nibble + if nibble < 10 { b'0' } else { b'a' - 10 })));
    text
}

impl TryFrom<Secret> for Token {
    type Error = Error;

    fn try_from(text: Secret) -> Result<Token, Error> {
        let valid = text.len() == Self::DIGITS && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        valid.then_some(Token(text)).ok_or(Error::Token)
    }
}

impl core::str::FromStr for Token {
    type Err = Error;

    fn from_str(text: &str) -> Result<Token, Error> {
        Secret::new(text.into()).try_into()
    }
}

impl From<Token> for Secret {
    fn from(token: Token) -> Secret {
        token.0
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

named! {
    Role {
        Administrator = "administrator",
        Client = "client",
        Monitor = "monitor",
    }
}

named! {
    /// What a client may be allowed to do.
    #[non_exhaustive]
    Operation {
        Decrypt = "decrypt",
        /// Sending key files with a request.
        OwnKeys = "own_keys",
        Pairings = "pairings",
        /// Products and powers of integers that the request brings.
        Modular = "modular",
        /// Everything in Paillier's scheme that needs no private key.
        Paillier = "paillier",
        PaillierDecrypt = "paillier_decrypt",
        /// Distances that only the database's owner can unmask.
        MaskedDistances = "masked_distances",
        /// Distances without masks, from which a client can work out every row.
        ReadDatabase = "read_database",
        MifeEncrypt = "mife_encrypt",
        MifeDecrypt = "mife_decrypt",
        /// Sums and products of polynomials, and of BFV and YASHE ciphertexts.
        Lattice = "lattice",
        /// Products and remainders of long integers, and CMNT and CNT encryption.
        Integers = "integers",
    }
}

/// All that a client may use. A name need not be stored yet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    pub operations: Vec<Operation>,
    /// For each of those operations.
    pub keys: Vec<String>,
    pub sets: Vec<String>,
    /// Further operations, each with keys for it alone.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub on: BTreeMap<Operation, Vec<String>>,
}

impl Operation {
    pub fn takes_keys(self) -> bool {
        !matches!(self, Self::OwnKeys | Self::Pairings | Self::Modular | Self::Paillier)
    }
}

impl Grants {
    pub fn allows(&self, operation: Operation) -> bool {
        self.operations.contains(&operation) || self.on.contains_key(&operation)
    }

    /// The stored keys that an operation may use.
    pub fn keys_for(&self, operation: Operation) -> impl Iterator<Item = &String> {
        let shared = self.keys.iter().filter(move |_| operation.takes_keys() && self.operations.contains(&operation));
        shared.chain(self.on.get(&operation).into_iter().flatten())
    }

    pub fn allows_key(&self, operation: Operation, name: &str) -> bool {
        self.keys_for(operation).any(|key| key == name)
    }

    /// Only these two operations take the same kind of key, so only there can `keys` give more than was meant.
    pub fn is_ambiguous(&self) -> bool {
        let both = [Operation::MaskedDistances, Operation::ReadDatabase];
        both.iter().all(|operation| self.operations.contains(operation)) && self.keys.len() > 1
    }
}

/// The body of `PUT /v1/credentials/NAME`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CredentialRequest {
    pub role: Role,
    #[serde(default)]
    pub grants: Grants,
    /// Without it, a credential keeps its token, and a new one gets a token from the appliance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<Token>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CredentialInfo {
    pub name: String,
    pub role: Role,
    pub grants: Grants,
}

/// `PUT /v1/credentials/NAME`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CredentialReply {
    pub credential: CredentialInfo,
    /// Only when the appliance made it, and only this once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<Token>,
}

/// `GET /v1/credentials`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CredentialList {
    pub credentials: Vec<CredentialInfo>,
}

/// The body of `POST /v1/unlock`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unlock {
    pub passphrase: Secret,
    /// Fresh random text, for the appliance's generator.
    pub entropy: Secret,
    /// Seconds since 1970, for the audit log. The appliance has no calendar of its own.
    #[serde(default)]
    pub time: Option<u64>,
    /// The newest [mark](crate::identity::MARK_HEADER) that the caller has seen of this card.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub newest: Option<String>,
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    pub accept_older: bool,
    /// For a card that is sealed to no device.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device_key: Option<KeySource>,
}

/// The body of `POST /v1/passphrase`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewPassphrase {
    pub passphrase: Secret,
    pub new_passphrase: Secret,
}

/// The body of `POST /v1/backup`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Backup {
    /// The one that unlocks the appliance, so that a stolen token cannot take the keys.
    pub passphrase: Secret,
    pub backup_passphrase: Secret,
}

/// What comes before the backup in the body of `POST /v1/restore`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Restore {
    pub backup_passphrase: Secret,
    /// As in [`Unlock`].
    pub entropy: Secret,
}

/// `GET` and `PUT /v1/settings`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The most giant steps that a request's keys may call for together.
    pub search_steps: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { search_steps: 1 << 28 }
    }
}

/// One administrative act.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditEntry {
    /// Counts from one without gaps.
    pub sequence: u64,
    /// Seconds since 1970, if whoever unlocked the appliance gave the time.
    pub time: Option<u64>,
    /// The credential's name. Provisioning and unlocking have none.
    pub actor: Option<String>,
    pub address: Option<IpAddr>,
    pub action: String,
    pub subject: String,
}

/// `GET /v1/audit`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditPage {
    pub entries: Vec<AuditEntry>,
    /// Whether later entries follow.
    pub more: bool,
}
