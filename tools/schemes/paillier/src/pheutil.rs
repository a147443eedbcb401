//! The JSON files of python-paillier's `pheutil`.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use num_bigint::BigUint;
use scotopic_paillier::files;
use scotopic_protocol::file::is_binary;
use scotopic_text as text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::error::{invalid, require};
use crate::number::natural;
use crate::{Error, PrivateKey, PublicKey, wire};

const TYPE: &str = "DAJ";
const ALGORITHM: &str = "PAI-GN1";
const VERSION: u32 = 1;
const MAX_BYTES: usize = 64 << 10;

/// Either key. A private one has `p`, `q` and `pub`; a public one `alg` and `n`.
#[derive(Default, Serialize, Deserialize)]
struct KeyFile {
    kty: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    alg: Option<String>,
    #[serde(default)]
    key_ops: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    n: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    p: Option<Zeroizing<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    q: Option<Zeroizing<String>>,
    #[serde(rename = "pub", skip_serializing_if = "Option::is_none")]
    public: Option<Box<KeyFile>>,
    #[serde(skip_deserializing)]
    kid: String,
}

#[derive(Serialize, Deserialize)]
struct CiphertextFile {
    v: String,
    e: i32,
    /// pheutil ignores it, and leaves it out of what it writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    scotopic: Option<Tracking>,
}

#[derive(Serialize, Deserialize)]
struct Tracking {
    version: u32,
    n: String,
    bound: Option<String>,
}

fn parse<T: DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T, Error> {
    require!(bytes.len() <= MAX_BYTES, "it is not pheutil's {what}: it is longer than {MAX_BYTES} bytes");
    let text = text::decode(bytes)?;
    require!(text.trim_start().starts_with('{'), "it is not pheutil's {what}, which is a JSON object");
    // serde's message for a value of the wrong type quotes it, and a key's may be secret.
    serde_json::from_str(&text).map_err(|error| match error.to_string() {
        message if message.starts_with("invalid type") || message.starts_with("invalid value") => {
            invalid(format!("it is not pheutil's {what}: a value on line {} has the wrong type", error.line()))
        }
        message => invalid(format!("it is not pheutil's {what}: {message}")),
    })
}

fn line(file: &impl Serialize) -> String {
    serde_json::to_string(file).expect("it holds only strings and integers") + "\n"
}

fn decode(name: &str, text: &str) -> Result<BigUint, Error> {
    let bytes = URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).map(Zeroizing::new);
    Ok(BigUint::from_bytes_be(&bytes.map_err(|_| invalid(format!("its {name} is not in base64url")))?))
}

fn encode(value: &BigUint) -> String {
    URL_SAFE_NO_PAD.encode(Zeroizing::new(value.to_bytes_be()))
}

impl KeyFile {
    fn new(key: &PublicKey, kind: &str, operation: &str) -> KeyFile {
        let kid = format!("Paillier {kind} key {}", key.fingerprint_hex());
        KeyFile { kty: TYPE.into(), key_ops: vec![operation.into()], kid, ..KeyFile::default() }
    }

    fn of_public(key: &PublicKey) -> KeyFile {
        KeyFile { alg: Some(ALGORITHM.into()), n: Some(encode(key.n())), ..KeyFile::new(key, "public", "encrypt") }
    }

    fn public_key(&self) -> Result<PublicKey, Error> {
        let public = self.public.as_deref().unwrap_or(self);
        let is_paillier = self.kty == TYPE && public.kty == TYPE && public.alg.as_deref() == Some(ALGORITHM);
        require!(is_paillier, "it is not a Paillier key: that has the kty {TYPE} and the alg {ALGORITHM}");
        PublicKey::new(decode("n", public.n.as_deref().ok_or_else(|| invalid("the key has no n"))?)?)
    }
}

impl PublicKey {
    /// Reads pheutil's file, or takes the public part of a private key.
    pub fn from_bytes(bytes: &[u8]) -> Result<PublicKey, Error> {
        match is_binary(bytes) {
            true => PrivateKey::from_bytes(bytes).map(|key| key.public().clone()),
            false => parse::<KeyFile>(bytes, "key")?.public_key(),
        }
    }

    /// pheutil's file.
    pub fn to_json(&self) -> String {
        line(&KeyFile::of_public(self))
    }
}

impl PrivateKey {
    /// Reads pheutil's file, or the binary one.
    pub fn from_bytes(bytes: &[u8]) -> Result<PrivateKey, Error> {
        if !is_binary(bytes) {
            let file: KeyFile = parse(bytes, "key")?;
            let public = file.public_key()?;
            let factors = file.p.as_ref().zip(file.q.as_ref());
            let (p, q) = factors.ok_or_else(|| invalid("expected a private key, but this one has no p and q"))?;
            return PrivateKey::new(public, decode("p", p)?, decode("q", q)?);
        }
        let files::PrivateKey { n, p, q } = files::PrivateKey::parse(bytes)?;
        PrivateKey::new(PublicKey::new(wire::integer(n))?, wire::integer(p), wire::integer(q))
    }

    /// pheutil's file.
    pub fn to_json(&self) -> Zeroizing<String> {
        let [p, q] = self.factors.each_ref().map(|factor| Some(encode(factor).into()));
        let own = KeyFile::new(self.public(), "private", "decrypt");
        line(&KeyFile { p, q, public: Some(KeyFile::of_public(self.public()).into()), ..own }).into()
    }
}

/// One ciphertext, and what its file says of it.
pub struct Ciphertext {
    pub value: BigUint,
    pub exponent: i32,
    pub key: Option<PublicKey>,
    pub bound: Option<BigUint>,
}

pub fn read_ciphertext(bytes: &[u8]) -> Result<Ciphertext, Error> {
    let CiphertextFile { v, e, scotopic } = parse(bytes, "ciphertext")?;
    let digits = |name: &str, text: &str| natural(text).ok_or_else(|| invalid(format!("its {name} is not all digits")));
    let mut ciphertext = Ciphertext { value: digits("v", &v)?, exponent: e, key: None, bound: None };
    if let Some(Tracking { version, n, bound }) = scotopic {
        require!(version == VERSION, "the file has format version {version}, which this release does not read");
        ciphertext.key = Some(PublicKey::new(decode("n", &n)?)?);
        ciphertext.bound = bound.map(|bound| digits("bound", &bound)).transpose()?;
    }
    Ok(ciphertext)
}

pub fn write_ciphertext(key: &PublicKey, value: &BigUint, exponent: i32, bound: Option<&BigUint>) -> String {
    let tracking = Tracking { version: VERSION, n: encode(key.n()), bound: bound.map(BigUint::to_string) };
    line(&CiphertextFile { v: value.to_string(), e: exponent, scotopic: Some(tracking) })
}
