//! Known answers for the primitives of TLS, from OpenSSL. Each handshake tests the key exchange and
//! the signing, since a client refuses either if it is wrong.

use hex_literal::hex;
use ring::aead::{self, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::digest::{SHA384, digest};
use ring::signature::{ECDSA_P256_SHA256_ASN1, UnparsedPublicKey};

const TEXT: &[u8] = b"known answer";

/// Names the first primitive that fails.
pub fn self_test() -> Result<(), &'static str> {
    let ciphers = [
        ("AES-128-GCM", &aead::AES_128_GCM, hex!("c9c0052637f5adc579163d729f14448dde69a9e7f4e2c69636171a42")),
        ("AES-256-GCM", &aead::AES_256_GCM, hex!("4cebebe3d0d0a00fd315ae4a32574b841d022933c5206b16cb18a33c")),
        (
            "ChaCha20-Poly1305",
            &aead::CHACHA20_POLY1305,
            hex!("971794a08a2ee4cbae1f6b4ac7be69310bb21d90359fe9f34208aeba"),
        ),
    ];
    let ciphers = ciphers.into_iter().map(|(name, algorithm, sealed)| (name, seals(algorithm, &sealed)));
    let mut all = ciphers.chain([("SHA-384", hashes()), ("ECDSA", verifies())]);
    all.try_for_each(|(name, passed)| passed.then_some(()).ok_or(name))
}

fn seals(algorithm: &'static aead::Algorithm, expected: &[u8]) -> bool {
    let (nonce, mut text) = (Nonce::assume_unique_for_key([9; _]), TEXT.to_vec());
    let key = UnboundKey::new(algorithm, &[7; 32][..algorithm.key_len()]).map(LessSafeKey::new);
    key.and_then(|key| key.seal_in_place_append_tag(nonce, Aad::from(TEXT), &mut text)).is_ok() && text == expected
}

fn hashes() -> bool {
    let expected = hex!(
        "bb7236878ffa7f8671890bcd1c8dd0ec07f2f9826a06b8aa"
        "24f28631b315435561424bf8c1c7e3efa4c2cb19c476ba36"
    );
    digest(&SHA384, TEXT).as_ref() == expected
}

fn verifies() -> bool {
    let key = hex!(
        "04420bf8056092614336a9d2db89cd6b9b026bee82588de07a383df10e9578f8c6"
        "148f43bbd52343187358ca3da85e449e41e4d28d83a2f8a464737e94b9e50a5b"
    );
    let signature = hex!(
        "3045022041d2b68527e50ce257cc6aca16288901b23bf766f78999ede54ffab07d8a913a"
        "02210084a3e60d8d86e3657bf72a5ecd1414a73c70a05f297a2787f752da47dd2e88f6"
    );
    let key = UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, key);
    key.verify(TEXT, &signature).is_ok() && key.verify(&TEXT[1..], &signature).is_err()
}
