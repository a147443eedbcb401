//! What `scotopic inspect` says of these schemes' files. It gives no secret.

use scotopic_paillier::files::{self, Content, Residues, Scalars};
use scotopic_protocol::file::is_binary;
use scotopic_protocol::{file, named};
use serde_json::{Value, json};

use crate::mife::{MasterKey, Parameters};
use crate::names::read_names;
use crate::{Array, Error, PrivateKey, PublicKey, pheutil, wire};

type Facts = Vec<(&'static str, Value)>;

macro_rules! facts {
    ($kind:expr $(, $name:ident: $value:expr)*) => {
        vec![("kind", json!($kind)) $(, (stringify!($name), json!($value)))*]
    };
}

/// None if the file is of another scheme.
pub fn describe(bytes: &[u8]) -> Result<Option<Facts>, Error> {
    if !is_binary(bytes) {
        return written(bytes);
    }
    let Some(header) = named::header(file::split(bytes)?.1)? else { return Ok(None) };
    let contents = [Content::Integers, Content::Plaintexts, Content::Nonces, Content::Ciphertexts];
    Ok(Some(match header.curve {
        Array::NAME => array(&Array::from_bytes(bytes, None)?),
        files::PrivateKey::NAME => key("Paillier private key (secret)", PrivateKey::from_bytes(bytes)?.public()),
        files::Database::NAME => {
            let view = files::Database::parse(bytes)?;
            facts!("database for distances (secret)", rows: view.rows(), columns: view.columns, bits: view.bits,
                decimals: view.decimals, offset: view.offset, constant_time: view.constant_time,
                recipients: view.recipients.len(), names: read_names(view.names.as_bytes())?)
        }
        files::DistanceReply::NAME => {
            let (_, first, plaintexts) = file::split(bytes)?;
            let view = files::DistanceReply::parse(first)?;
            facts!(if plaintexts.is_empty() { "encrypted distances" } else { "share of distances" }, rows: view.rows,
                slot_bits: view.slot_bits, masked: view.nonce.is_some(), bits: view.n.bits())
        }
        MasterKey::NAME => {
            let master = MasterKey::from_bytes(bytes)?;
            let Parameters { users, length, bound, weight_bound } = master.parameters();
            facts!("MIFE master key (secret)", bits: master.modulus().n().bits(), users: users, length: length,
                bound: bound, weight_bound: weight_bound)
        }
        files::EncryptionKey::NAME => {
            let view = files::EncryptionKey::parse(bytes)?;
            facts!("MIFE user's key (secret)", bits: view.n.bits(), user: view.user, users: view.users,
                length: view.length(), bound: view.bound)
        }
        files::FunctionKey::NAME => {
            let view = files::FunctionKey::parse(bytes)?;
            facts!("MIFE function key (secret)", bits: view.n.bits(), users: view.users(), length: view.length(),
                round: view.round, exponent_bits: view.exponents.bits)
        }
        files::UserCiphertext::NAME => {
            let all =
                wire::split(bytes)?.into_iter().map(files::UserCiphertext::parse).collect::<Result<Vec<_>, _>>()?;
            facts!("MIFE ciphertext", bits: all[0].n.bits(), length: all[0].elements.count() - 1,
                from_users: Vec::from_iter(all.iter().map(|view| view.user)),
                rounds: std::collections::BTreeSet::from_iter(all.iter().map(|view| view.round)))
        }
        Scalars::NAME => {
            let view = Scalars::parse(bytes)?;
            facts!("scalars", count: view.values.count(), bits: view.bits, signed: view.signed)
        }
        name => match contents.into_iter().find(|content| content.name() == name) {
            Some(content) => {
                let view = Residues::parse(bytes, content)?;
                facts!(name, count: view.values.count(), bits: view.modulus.bits())
            }
            None => return Ok(None),
        },
    }))
}

fn written(bytes: &[u8]) -> Result<Option<Facts>, Error> {
    let text = scotopic_text::decode(bytes).unwrap_or_default();
    let fields: Value = serde_json::from_str(&text).unwrap_or_default();
    Ok(Some(match ["kty", "p", "v"].map(|name| fields.get(name).is_some()) {
        [true, true, _] => key("Paillier private key (secret)", PrivateKey::from_bytes(bytes)?.public()),
        [true, false, _] => key("Paillier public key", &PublicKey::from_bytes(bytes)?),
        [false, _, true] => match pheutil::read_ciphertext(bytes)? {
            pheutil::Ciphertext { key: None, exponent, .. } => facts!("pheutil's ciphertext", exponent: exponent),
            _ => array(&Array::from_bytes(bytes, None)?),
        },
        _ => return Ok(None),
    }))
}

fn key(kind: &str, key: &PublicKey) -> Facts {
    facts!(kind, bits: key.n().bits(), fingerprint: key.fingerprint_hex())
}

fn array(array: &Array) -> Facts {
    let own = [
        ("shape", json!(array.shape())),
        ("names", json!(array.names())),
        ("exponent", json!(array.exponent())),
        ("spare_bits", json!(array.spare_bits())),
        ("packed", json!(array.slots())),
    ];
    [key("Paillier array", array.key()), own.into()].concat()
}
