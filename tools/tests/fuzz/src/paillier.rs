//! Every file of Paillier's scheme, distances and inner products: the appliance's views, the host's readers, and CSV.

use std::sync::LazyLock;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use scotopic_paillier_host::database::{self, Layout};
use scotopic_paillier_host::files::{
    Content, Database, DistanceReply, EncryptionKey, FunctionKey, Residues, Scalars, UserCiphertext,
};
use scotopic_paillier_host::mife::{self, MasterKey};
use scotopic_paillier_host::{Array, Plain, PrivateKey, PublicKey, describe, distances, files};
use scotopic_protocol::file::{HEADER_BYTES, is_binary};
use scotopic_protocol::named;
use sha2::{Digest, Sha256};

pub(crate) fn sample(name: &str) -> Vec<u8> {
    crate::samples(&[&format!("paillier/{name}")]).concat()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let names = "private.json private.key public.json number.json matrix.array points.database points.share \
        master.key user-0.key function.key user-0.ct integers scalars plaintexts nonces ciphertexts";
    let texts = [r#"{"v": "12345", "e": -32}"#, "x;y\n1,5;-2\n3e-2;123456789012345678901234567890\n", "1\n2\n"];
    let with_rounds =
        ["master.key", "user-0.key", "function.key", "user-0.ct"].map(|name| format!("../../v2/mife/{name}"));
    names
        .split_whitespace()
        .chain(with_rounds.iter().map(String::as_str))
        .map(sample)
        .chain(texts.map(Vec::from))
        .collect()
}

pub fn check(bytes: &[u8]) -> bool {
    // The checksum would keep nearly all damage from the host's own files, so they are read again with it mended.
    let is_checked = |name| named::open_up_to(bytes, name, 2).is_ok() && bytes.len() >= HEADER_BYTES + 32;
    if [Array::NAME, MasterKey::NAME].into_iter().any(is_checked) {
        let start = &bytes[..bytes.len() - 32];
        on_the_host(&[start, &Sha256::digest(&start[HEADER_BYTES..])].concat());
    }
    views(bytes) | on_the_host(bytes) | numbers(bytes)
}

/// A view writes the body that it read.
fn views(bytes: &[u8]) -> bool {
    let contents = [Content::Integers, Content::Plaintexts, Content::Nonces, Content::Ciphertexts];
    let others = [
        Scalars::parse(bytes).map(|view| view.write()),
        files::PrivateKey::parse(bytes).map(|view| view.write()),
        Database::parse(bytes).map(|view| view.write()),
        DistanceReply::parse(bytes).map(|view| view.write()),
        EncryptionKey::parse(bytes).map(|view| view.write()),
        FunctionKey::parse(bytes).map(|view| view.write()),
        UserCiphertext::parse(bytes).map(|view| view.write()),
    ];
    let all =
        contents.map(|content| Residues::parse(bytes, content).map(|view| view.write())).into_iter().chain(others);
    all.flatten().inspect(|again| assert_eq!(again.as_ref().unwrap()[HEADER_BYTES..], bytes[HEADER_BYTES..])).count()
        > 0
}

fn on_the_host(bytes: &[u8]) -> bool {
    static KEY: LazyLock<PublicKey> = LazyLock::new(|| PublicKey::from_bytes(&sample("public.json")).unwrap());
    static DISTANCES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| ["points.database", "points.share"].map(sample));
    let [database, share] = &*DISTANCES;

    let array = Array::from_bytes(bytes, None).or_else(|_| Array::from_bytes(bytes, Some(&KEY)));
    let array = array.inspect(|array| assert_eq!(&Array::from_bytes(&array.to_bytes().unwrap(), None).unwrap(), array));
    let public = (!is_binary(bytes)).then(|| PublicKey::from_bytes(bytes).ok()).flatten();
    let public = public.inspect(|key| assert_eq!(&PublicKey::from_bytes(key.to_json().as_bytes()).unwrap(), key));
    let private = PrivateKey::from_bytes(bytes).inspect(|key| drop(key.to_binary().unwrap()));
    let master = MasterKey::from_bytes(bytes).inspect(|master| {
        let mife::Parameters { users, length, weight_bound, .. } = master.parameters();
        master.function_key(0, &vec![weight_bound.into(); users * length]).unwrap();
        master.to_bytes().unwrap();
    });
    drop((describe(bytes), distances::unmask(bytes, share), mife::read_result(bytes)));
    drop(mife::values_file(bytes, &[1.into(), (-1).into()]));
    array.is_ok() | public.is_some() | private.is_ok() | master.is_ok() | distances::unmask(database, bytes).is_ok()
}

/// A database's own rows are queries within its range.
fn numbers(bytes: &[u8]) -> bool {
    let Ok(plain) = Plain::from_csv(bytes) else { return false };
    plain.values().iter().for_each(|value| assert_eq!(value.to_string().parse().ok().as_ref(), Some(value)));
    drop(plain.to_integers());
    let columns = plain.shape()[plain.shape().len() - 1];
    if let Ok(file) = database::build(plain.values(), columns, &Default::default(), &mut ChaCha8Rng::seed_from_u64(1)) {
        let (layout, stored) = (Layout::parse(&file).unwrap(), Database::parse(&file).unwrap().values);
        let query = layout.map(&plain.values()[..columns], None).unwrap();
        assert!(query.iter().zip(stored).all(|(x, &y)| *x == u32::from_le_bytes(y).into()));
    }
    true
}
