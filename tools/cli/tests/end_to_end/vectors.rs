//! Answers that other implementations gave.

use std::fs;

use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;
use scotopic_protocol::{Pair, PairsView, SetupId};
use scotopic_schemes::ark::ec::pairing::Pairing;
use scotopic_schemes::ark::ff::Field;
use scotopic_schemes::ark::{Bn254Beuchat, Point, encode_gt};
use scotopic_schemes::{Curve, oracle};
use serde_json::{Value, json};

use crate::rig::{Rig, in_repository};

on_both_engines!(
    gofe_pairings,
    gofe_decryptions,
    pairings_match_arkworks;
    long: gofe_projections, gofe_decryptions_in_constant_time
);

const CURVE: &str = "gofe-bn256";

/// The vectors whose names start with `prefix`.
fn gofe(prefix: &str) -> Vec<Value> {
    let entries = fs::read_dir(in_repository("tools/schemes/quadratic/tests/gofe")).unwrap().map(Result::unwrap);
    let mut paths: Vec<_> = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).collect();
    paths.sort_by_key(fs::DirEntry::file_name);
    paths.iter().map(|entry| serde_json::from_slice(&fs::read(entry.path()).unwrap()).unwrap()).collect()
}

fn integer(value: &Value) -> i64 {
    value.as_str().unwrap().parse().unwrap()
}

fn ciphertext(points: &Value) -> Value {
    json!({"curve": CURVE, "g1_gamma": points["g1_gamma"], "a": points["a"], "b": points["b"]})
}

/// GoFE's 32-byte words, made little-endian and put in `order`. Infinity in G2 is one zero byte.
fn words(value: &Value, order: &[usize]) -> Vec<u8> {
    let mut bytes = hex::decode(value.as_str().unwrap()).unwrap();
    bytes.drain(..bytes.len() % 32);
    bytes.resize(32 * order.len(), 0);
    order.iter().flat_map(|word| bytes[32 * word..][..32].iter().rev()).copied().collect()
}

fn gofe_pairings(rig: &Rig) {
    let cases = gofe("pairing")[0]["cases"].as_array().unwrap().clone();
    let points: Vec<_> =
        cases.iter().map(|case| [words(&case["P"], &[0, 1]), words(&case["Q"], &[1, 0, 3, 2])]).collect();
    let pairs: Vec<_> = points.iter().map(|[g1, g2]| Pair { g1, g2 }).collect();
    let file = PairsView::write(CURVE.parse::<Curve>().unwrap().header(SetupId::UNKNOWN), &pairs).unwrap();
    let expected: Vec<_> =
        cases.iter().map(|case| words(&case["e"], &[11, 10, 5, 4, 9, 8, 3, 2, 7, 6, 1, 0])).collect();
    assert_eq!(expected.len(), 6);
    assert_eq!(oracle::pairings(&file).unwrap(), expected);
    assert_eq!(rig.client.pairings(&file).unwrap().results, expected);

    let pairs: Vec<_> = cases.iter().map(|case| json!([case["P"], case["Q"]])).collect();
    rig.write("pairs.json", json!({ "curve": CURVE, "pairs": pairs }).to_string());
    assert!(rig.ask("pairing pairs.json").ok().lines().eq(cases.iter().map(|case| case["e"].as_str().unwrap())));
}

fn gofe_decryptions(rig: &Rig) {
    decrypt_vectors(rig, false);
}

fn gofe_decryptions_in_constant_time(rig: &Rig) {
    decrypt_vectors(rig, true);
}

fn decrypt_vectors(rig: &Rig, constant_time: bool) {
    let vectors = gofe("sgp_");
    assert_eq!(vectors.len(), 21);
    for vector in vectors {
        let key = json!({
            "curve": CURVE, "key": vector["key"], "F": vector["F"], "result_bound": vector["result_bound"],
            "weight_bound": vector["bound"], "constant_time": constant_time,
        });
        let outcome = rig.decrypt(&[key.to_string()], ciphertext(&vector["ciphertext"]).to_string());
        assert_eq!(outcome.results(), [integer(&vector["expected"])], "{}", vector["name"]);
    }
}

/// The second vector has a row of zeros, which projects to points at infinity.
fn gofe_projections(rig: &Rig) {
    let vectors = gofe("projection_");
    assert_eq!(vectors.len(), 2);
    for vector in vectors {
        rig.write("full.json", ciphertext(&vector["ciphertext"]).to_string());
        rig.write("p.json", vector["P"].to_string());
        rig.run("qf project --projection p.json full.json -o projected.ct --force").ok();
        let projected: Value = serde_json::from_str(rig.run("convert projected.ct -o -").ok()).unwrap();
        assert_eq!(projected, ciphertext(&vector["projected_ciphertext"]));

        let classes = vector["classes"].as_array().unwrap();
        let key = |class: &Value| json!({"curve": CURVE, "key": class["key"], "diag": class["diag"], "result_bound": 1 << 24});
        let keys: Vec<_> = classes.iter().map(|class| key(class).to_string()).collect();
        let expected: Vec<_> = classes.iter().map(|class| integer(&class["expected"])).collect();
        for (flags, of_set) in [("", "--variable-time"), ("--constant-time", "--result-bound 2^24")] {
            assert_eq!(rig.decrypt_with(flags, &keys, rig.read("projected.ct")).results(), expected);
            // That left the keys in files. Now the cores project.
            let files: Vec<_> = (0..keys.len()).map(|i| format!("request-{i}.key")).collect();
            rig.ask(&format!("set put s {} --projection p.json --reveal scores {flags} {of_set}", files.join(" ")))
                .ok();
            assert_eq!(rig.ask("qf decrypt --set s full.json").results(), expected);
        }
    }
}

/// arkworks' final exponentiation gives the pairing to the power 2t (6t^2 + 3t + 1).
fn pairings_match_arkworks(rig: &Rig) {
    type E = Bn254Beuchat;
    const T: u128 = (1 << 62) - (1 << 54) + (1 << 44);
    let factor = 6 * T * T + 3 * T + 1;
    // More than the cores take at once, and not a multiple of any batch.
    let file = oracle::random_pairs(Curve::PAPER, 37, &mut ChaCha20Rng::seed_from_u64(1)).unwrap();
    let results = rig.client.pairings(&file).unwrap().results;
    assert_eq!(results, oracle::pairings(&file).unwrap());
    for (pair, result) in PairsView::parse(&file).unwrap().pairs().zip(results) {
        let ours: <E as Pairing>::TargetField = scotopic_schemes::ark::decode_gt(&result).unwrap();
        let (g1, g2) = (<E as Pairing>::G1Affine::decode(pair.g1), <E as Pairing>::G2Affine::decode(pair.g2));
        let raised = ours.pow([2 * T as u64]).pow([factor as u64, (factor >> 64) as u64]);
        assert_eq!(encode_gt(&raised), encode_gt(&E::pairing(g1.unwrap(), g2.unwrap()).0));
    }
}
