//! The files of long integers, CMNT and CNT.

use anyhow::Result;
use scotopic_integers_host::Variant;
use scotopic_integers_host::files::{Ciphertext, Integer, Origin, Plaintext, PublicKey, SecretKey};
use serde_json::json;

use crate::output::Facts;

pub fn named(name: &str, file: &[u8]) -> Result<Option<Facts>> {
    let of = |kind: String, Origin { group, .. }| {
        let sizes = [("claimed_security_bits", group.level), ("modulus_bits", group.modulus_bits)];
        let names = [("kind", json!(kind)), ("group", json!(group.name))];
        Facts::from_iter(names.into_iter().chain(sizes.map(|(name, bits)| (name, json!(bits)))))
    };
    for variant in Variant::ALL {
        let kind = |kind| format!("{} {kind}", variant.name().to_uppercase());
        if name == PublicKey::name(variant) {
            return Ok(Some(of(kind("public key"), PublicKey::parse(variant, file)?.origin)));
        } else if name == SecretKey::name(variant) {
            return Ok(Some(of(kind("secret key (secret)"), SecretKey::parse(variant, file)?.origin)));
        } else if name == Ciphertext::name(variant) {
            let ciphertext = Ciphertext::parse(variant, file)?;
            let count = ("count", json!(ciphertext.each().len()));
            return Ok(Some([of(kind("ciphertext"), ciphertext.origin), vec![count]].concat()));
        }
    }
    Ok(match name {
        Integer::NAME => Some(vec![("kind", json!("long integer")), ("bytes", json!(Integer::parse(file)?.0.len()))]),
        Plaintext::NAME => Some(vec![("kind", json!("plain bits")), ("count", json!(Plaintext::parse(file)?.0.len()))]),
        _ => None,
    })
}
