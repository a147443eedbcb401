//! Arithmetic on arrays, encrypted and modular.

use std::os::unix::fs::PermissionsExt;

use scotopic_paillier_host::limits::MAX_VALUES;
use scotopic_paillier_host::random::Random;
use scotopic_paillier_host::{Array, BigUint, PublicKey};
use scotopic_testing::rng;

use super::{csv, with_samples};
use crate::rig::{Folder, Rig};

on_both_engines!(modular_results_equal_num_bigints);

fn modular_results_equal_num_bigints(rig: &Rig) {
    let mut random = rng();
    for bits in [2, 300, 8192] {
        let modulus = random.bits(bits) | BigUint::from(1u8) << (bits - 1) | BigUint::from(1u8);
        let a = [random.below(&modulus), &modulus - 1u8, 0u8.into()];
        rig.write("a", csv(&a, 1));
        let squares = a.each_ref().map(|a| a * a % &modulus);
        assert_eq!(rig.ask(&format!("modular multiply --modulus {modulus} a a")).ok(), csv(&squares, 1));
        let powers = a.map(|a| a.modpow(&5u8.into(), &modulus));
        assert_eq!(rig.ask(&format!("modular power --modulus {modulus} a 5")).ok(), csv(&powers, 1));
    }
}

#[test]
fn a_new_key_is_private_and_a_short_one_draws_a_warning() {
    let folder = Folder::new();
    let made = folder.run("paillier keygen --private-key private --public-key public");
    assert_eq!((made.ok(), &*made.stderr), ("", ""));
    assert_eq!(folder.path("private").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(folder.run("inspect public --json").json()["bits"], 2048);
    let short = folder.run("paillier keygen --bits 1024 --private-key private --public-key public --force");
    assert!(short.ok().is_empty() && short.stderr.contains("warning: N has 1024 bits"));
    folder.run("paillier keygen --bits 1023 --private-key a --public-key b").refused("1024 to 4096");
}

#[test]
fn arithmetic_equals_the_plaintexts() {
    let rig = with_samples();
    rig.write("x.csv", "a,b,c\n1,-2,3\n40,0,-600\n");
    rig.write("w.csv", "1,1,1\n0.5,0,-2\n");
    rig.ask("paillier encrypt --public-key public.json x.csv -o x").ok();
    rig.run("paillier encrypt --on-host --public-key public.json -0.25 -o quarter").ok();
    for (operation, expected) in [
        ("add x x", "2,-4,6\n80,0,-1200"),
        ("add quarter x", "0.75,-2.25,2.75\n39.75,-0.25,-600.25"),
        ("add x -1 --precision 8", "0,-3,2\n39,-1,-601"),
        ("add x w.csv", "2.0,-1.0,4.0\n40.5,0.0,-602.0"),
        ("multiply x x.csv", "1,4,9\n1600,0,360000"),
        ("multiply quarter -0.1", "0.025"),
        ("multiply quarter 0.1 --precision 4", "-0.03125"),
        ("multiply x 0", "0,0,0\n0,0,0"),
        ("dot x w.csv", "2.0,-5.5\n-560.0,1220.0"),
        ("sum x", "2\n-560"),
        ("rerandomise x", "1,-2,3\n40,0,-600"),
    ] {
        rig.ask(&format!("paillier {operation} -o result --force")).ok();
        assert_eq!(
            rig.run("paillier decrypt --on-host --key private.json result").ok().trim(),
            expected,
            "{operation}"
        );
    }
    rig.ask("paillier multiply quarter 0.1 -o result --force").ok();
    let exact = "-0.025000000000000001387778780781445675529539585113525390625\n";
    assert_eq!(rig.ask("paillier decrypt --exact --key private.json result").ok(), exact);
}

#[test]
fn results_have_new_randomness_unless_that_is_declined() {
    let rig = with_samples();
    let repeats = |operation: &str| {
        let [first, second] = [(); 2].map(|()| rig.ask(&format!("paillier {operation} -o -")).ok().to_owned());
        first == second
    };
    for operation in ["add number.json 1", "add number.json number.json", "multiply number.json 2", "sum number.json"] {
        assert!(!repeats(operation) && repeats(&format!("{operation} --deterministic")), "{operation}");
    }
    assert!(!repeats("rerandomise number.json") && !repeats("encrypt --public-key public.json 1"));
}

#[test]
fn repeated_products_are_refused_before_they_wrap() {
    let rig = with_samples();
    let factor = BigUint::from(10u8).pow(100);
    rig.run("paillier encrypt --on-host --public-key public.json 7 --bound 10 -o x").ok();
    let multiply = || rig.ask(&format!("paillier multiply x {factor} --deterministic -o next"));
    for _ in 0..3 {
        multiply().ok();
        std::fs::rename(rig.path("next"), rig.path("x")).unwrap();
    }
    multiply().refused("overflow: a value could need 1336 bits, and this key holds");
    assert_eq!(rig.ask("paillier decrypt --key private.json x").ok(), format!("{}\n", factor.pow(3) * 7u8));

    // A bound that pheutil's file does not keep to shows when the result is decrypted.
    let mut file: serde_json::Value = serde_json::from_slice(&rig.read("x")).unwrap();
    file.as_object_mut().unwrap().remove("scotopic");
    rig.write("bare", file.to_string());
    let double = |flags| rig.ask(&format!("paillier multiply bare 2 --deterministic -o y --force {flags}"));
    double("").refused("does not name its public key");
    double("--public-key public.json").ok();
    rig.ask("paillier decrypt --key private.json y").refused("above its tracked bound");
    double("--public-key public.json --bound 1e301").ok();
    assert_eq!(rig.ask("paillier decrypt --key private.json y").ok(), format!("{}\n", factor.pow(3) * 14u8));
}

#[test]
fn an_array_longer_than_a_request_is_split() {
    let (rig, count) = (with_samples(), MAX_VALUES + 3);
    let key = PublicKey::from_bytes(&rig.read("public.json")).unwrap();
    // Their nonce is one, so they cost nothing to make.
    let ciphertexts = (0..count).map(|m| key.n() * m + 1u8).collect();
    rig.write("x", Array::new(key, vec![count], 0, Some(count.into()), ciphertexts).unwrap().to_bytes().unwrap());
    let weights: Vec<_> = (0..2 * count).map(|index| index % 3).collect();
    rig.write("w", csv(&weights, count));
    rig.ask("paillier add x 1 --deterministic -o y").ok();
    rig.ask("paillier dot y w -o z").ok();
    let dot = |row: &[usize]| row.iter().zip(1..).map(|(&w, y)| w as i64 * y).sum::<i64>();
    assert_eq!(
        rig.ask("paillier decrypt --key private.json z").results(),
        Vec::from_iter(weights.chunks(count).map(dot))
    );
}
