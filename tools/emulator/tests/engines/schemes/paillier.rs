//! Requests made of the stored samples.

use scotopic_protocol::admin::Operation::*;

use super::Case;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../cli/tests/samples/v1/paillier/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn cases() -> Vec<Case> {
    let database = Some("points.database");
    let cases: [(_, _, _, &[&str]); _] = [
        ("modular/multiply", Modular, None, &["integers", "integers"]),
        ("modular/power", Modular, None, &["integers", "scalars"]),
        ("paillier/encrypt", Paillier, None, &["plaintexts", "nonces"]),
        ("paillier/add?rerandomise=false", Paillier, None, &["ciphertexts", "plaintexts"]),
        ("paillier/multiply?rerandomise=false", Paillier, None, &["ciphertexts", "scalars"]),
        ("paillier/dot?rerandomise=true", Paillier, None, &["ciphertexts", "scalars"]),
        ("paillier/rerandomise", Paillier, None, &["ciphertexts"]),
        ("paillier/decrypt", PaillierDecrypt, Some("private.key"), &["ciphertexts"]),
        ("distances/squared?deterministic=true&constant_time=true", ReadDatabase, database, &["ciphertexts"]),
        ("distances/squared?masked=true&slot_bits=32", MaskedDistances, database, &["ciphertexts"]),
        ("mife/encrypt?round=0", MifeEncrypt, Some("user-0.key"), &["user-0.integers"]),
        ("mife/decrypt", MifeDecrypt, Some("function.key"), &["user-1.ct", "user-0.ct"]),
    ];
    let case = |(route, grant, key, files): (_, _, Option<&str>, &[&str])| Case {
        route,
        grant,
        key: key.map(sample),
        body: files.iter().copied().flat_map(sample).collect(),
    };
    cases.map(case).into()
}
