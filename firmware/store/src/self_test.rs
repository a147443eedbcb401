//! Known answers for the primitives, from OpenSSL, Argon2's reference library and a DRBG in Python.

use hex_literal::hex;

use crate::cipher::{self, Key};
use crate::{Cost, Passphrase, Random, Recipe, sha256};

const TEXT: &str = "known answer";

/// Names the first primitive that fails.
pub fn self_test() -> Result<(), &'static str> {
    let tests: [(_, fn() -> bool); _] =
        [("SHA-256", hash), ("HMAC_DRBG", generator), ("Argon2id", derivation), ("AES-256-GCM-SIV", encryption)];
    tests.into_iter().try_for_each(|(name, passes)| passes().then_some(()).ok_or(name))
}

fn hash() -> bool {
    sha256(TEXT.as_bytes()) == hex!("20e18dd9752c4dd88526af94b8865bc2df5c78b743102279a8ebad9a4fd0327c")
}

fn generator() -> bool {
    let random = Random::new(TEXT.as_bytes());
    random.fill(&mut [0; 8]);
    random.mix(TEXT.as_bytes());
    random.array() == hex!("fa5c7571981549d40034c13ca5b703542c425b684739f9d6dbf035e741aa3e4cdf206c113a1f7a26")
}

fn derivation() -> bool {
    let recipe = Recipe { cost: Cost { memory_kib: 32, passes: 2 }, salt: [7; _] };
    let stretched = Passphrase::new(TEXT).and_then(|text| text.stretch(recipe));
    stretched.is_ok_and(|it| *it.key == hex!("140d8af8c2163a897f86708c7d4606a43549ac5d12d241bb83611aa16a7127ea"))
}

fn encryption() -> bool {
    let (key, nonce, context, mut text) = (Key::new([7; _]), [9; _], TEXT.as_bytes(), TEXT.as_bytes().to_vec());
    let tag = cipher::seal(&key, nonce, context, &mut text);
    text == hex!("9bc7f3bea2fb12f101e20b77")
        && tag == hex!("0a300d39b0245e3fe624f0d201d4bd34")
        && !cipher::open(&key, nonce, b"another context", &mut text.clone(), tag)
        && cipher::open(&key, nonce, context, &mut text, tag)
        && text == context
}
