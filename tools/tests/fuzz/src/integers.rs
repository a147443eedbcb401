//! Long integers as text and as files, and the files of CMNT and CNT.

use scotopic_integers_host::files::{Ciphertext, Integer, PublicKey, SecretKey};
use scotopic_integers_host::text::{self, Operand};
use scotopic_integers_host::{Decryptor, Variant};

pub fn seeds() -> Vec<Vec<u8>> {
    let files =
        ["long.integer", "one.bits", "cmnt.public", "cmnt.secret", "cmnt.ct", "cnt.public", "cnt.secret", "cnt.ct"];
    [crate::samples(&files), ["123\\\n456\n", "0xfF00", "1, 0 1"].map(Vec::from).into()].concat()
}

pub fn check(bytes: &[u8]) -> bool {
    let operand = Operand::parse(bytes).inspect(|Operand { file, is_decimal }| {
        let text = text::integer(file, *is_decimal).unwrap();
        assert_eq!(
            text::integer(&Operand::parse(text.as_bytes()).unwrap().file, false).ok(),
            text::integer(file, false).ok()
        );
    });
    let integer = Integer::parse(bytes).inspect(|integer| assert_eq!(integer.write().unwrap()[64..], bytes[64..]));
    let accepted = [operand.is_ok(), integer.is_ok(), text::plaintext(bytes).is_ok()];
    accepted.into_iter().chain(Variant::ALL.map(|variant| of_scheme(variant, bytes))).any(|accepted| accepted)
}

/// A file that is accepted is the only one of its value, and decryption survives it.
fn of_scheme(variant: Variant, bytes: &[u8]) -> bool {
    let sample = |kind| crate::samples(&[&format!("{}.{kind}", variant.name())]).concat();
    let decrypt = |key: &[u8], ciphertext: &[u8]| drop(Decryptor::parse(variant, key).unwrap().decrypt(ciphertext));
    let written = if let Ok(key) = PublicKey::parse(variant, bytes) {
        assert_eq!(key.each_listed().count(), key.origin.group.listed().0);
        key.write()
    } else if let Ok(key) = SecretKey::parse(variant, bytes) {
        decrypt(bytes, &sample("ct"));
        key.write()
    } else if let Ok(ciphertext) = Ciphertext::parse(variant, bytes) {
        decrypt(&sample("secret"), bytes);
        ciphertext.write()
    } else {
        return false;
    };
    assert!(written.unwrap() == bytes);
    true
}
