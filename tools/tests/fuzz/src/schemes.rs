//! The host's readers of keys, ciphertexts and pairs, binary and JSON.

use scotopic_schemes::pairs;
use scotopic_schemes::qf::{Ciphertext, File, FunctionKey, KeySet, MasterKey, PublicKey};

pub fn seeds() -> Vec<Vec<u8>> {
    let json = ["data.json", "diagonal.json", "general.json", "constant-time.json", "bls12-381.json"];
    let compressed = |bytes: usize| format!("c0{}", "00".repeat(bytes - 1));
    let in_json = format!(r#"{{"curve": "bls12-381", "pairs": [["{}", "{}"]]}}"#, compressed(48), compressed(96));
    let pairs = vec![in_json.into(), "00".repeat(384).into()];
    [
        crate::samples(&json),
        crate::samples(&["master.key", "public.key", "projected.ct", "general.key", "model.keys"]),
        pairs,
    ]
    .concat()
}

/// Whatever is read can be written in the other form, and read again the same.
pub fn check(bytes: &[u8]) -> bool {
    match File::read(bytes) {
        Ok(File::Ciphertext(text)) => {
            let json = text.to_json();
            Ciphertext::from_bytes(json.clone().into()).inspect(|again| assert_eq!(again.to_json(), json)).is_ok()
        }
        Ok(File::FunctionKey(key)) => {
            let json = key.to_json();
            FunctionKey::from_bytes(json.clone().into()).inspect(|again| assert_eq!(again.to_json(), json)).is_ok()
        }
        Err(_) => {
            MasterKey::from_bytes(bytes).inspect(|key| assert!(*key.to_bytes() == bytes)).is_ok()
                || PublicKey::from_bytes(bytes).inspect(|key| assert!(key.to_bytes() == bytes)).is_ok()
                || KeySet::from_bytes(bytes).inspect(|set| drop(set.exposure())).is_ok()
                || [None, Some("bls12-381"), Some("another")].into_iter().any(|curve| pairs::read(bytes, curve).is_ok())
        }
    }
}
