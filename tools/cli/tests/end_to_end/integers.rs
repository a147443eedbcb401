//! Long integers, CMNT and CNT, and the flag that those two need.

use std::os::unix::fs::PermissionsExt;

use num_bigint::{BigUint, RandBigInt};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::manual;
use crate::rig::{Folder, Rig};
use crate::samples::V1;

on_both_engines!(
    products_and_remainders_equal_num_bigints,
    a_version_1_cnt_key_still_encrypts;
    long: a_version_1_cmnt_key_still_encrypts, the_guide_prints_what_it_shows, million_bit_products_are_exact
);

fn products_and_remainders_equal_num_bigints(rig: &Rig) {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let [a, b] = [5000, 3000].map(|bits| rng.gen_biguint(bits));
    rig.write("a", a.to_string());
    rig.write("b", b.to_string());
    rig.write("hex", format!("{b:#x}"));
    assert_eq!(rig.ask("integers multiply a hex").ok(), format!("{:#x}\n", &a * &b));
    assert_eq!(rig.ask("integers reduce a b").ok(), format!("{}\n", a % b));
    rig.write("zero", "0");
    rig.ask("integers reduce a zero").refused("the modulus is zero");
}

fn million_bit_products_are_exact(rig: &Rig) {
    let (a, b) = (ChaCha8Rng::seed_from_u64(1).gen_biguint(1 << 20), (BigUint::from(1u8) << (1 << 20)) - 1u8);
    rig.write("a", format!("{a:#x}"));
    rig.write("b", format!("{b:#x}"));
    assert!(rig.ask("integers multiply a b").ok() == format!("{:#x}\n", a * b));
}

fn an_old_key_still_encrypts(rig: &Rig, scheme: &str) {
    rig.copy(V1, "");
    let encrypt = format!("{scheme} encrypt --insecure --key {scheme}.public one.bits -o new.ct");
    rig.ask(&encrypt).refused("they were not sent; give --on-appliance");
    rig.ask(&format!("{encrypt} --on-appliance")).refused("not provisioned with --insecure");
    rig.run(&format!("{encrypt} --engine {}", rig.engine)).ok();
    for (file, bits) in [(format!("{scheme}.ct"), "10\n"), ("new.ct".into(), "1\n")] {
        assert_eq!(rig.run(&format!("{scheme} decrypt --insecure --key {scheme}.secret {file}")).ok(), bits);
    }
}

fn a_version_1_cnt_key_still_encrypts(rig: &Rig) {
    an_old_key_still_encrypts(rig, "cnt");
}

fn a_version_1_cmnt_key_still_encrypts(rig: &Rig) {
    an_old_key_still_encrypts(rig, "cmnt");
}

fn the_guide_prints_what_it_shows(rig: &Rig) {
    let (_server, url) = rig.serve(&format!("--insecure --engine {}", rig.engine));
    let urls = [url];
    manual::steps("docs/integers.md").iter().for_each(|(line, shown)| manual::run(rig, &urls, line, shown));
}

#[test]
fn mistakes_are_refused_before_any_work() {
    let folder = Folder::new();
    folder.copy(V1, "");
    folder.write("text", "102");
    let files = folder.list();
    for scheme in ["cmnt", "cnt"] {
        for command in ["keygen --secret-key s --public-key p", "encrypt --key k text -o c", "decrypt --key k c"] {
            folder.run(&format!("{scheme} {command}")).refused("give --insecure");
        }
    }
    for (command, cause) in [
        ("cmnt keygen --group large --secret-key s --public-key p", "420 MB"),
        ("cnt keygen --secret-key s --public-key ./s", "different files"),
        ("cnt encrypt --key cnt.public text -o c", "each 0 or 1"),
        ("cnt encrypt --key cnt.secret one.bits -o c", "this is a cnt-secret-key file"),
        ("cnt encrypt --key cmnt.public one.bits -o c", "this is a cmnt-public-key file"),
        ("cnt decrypt --key cnt.secret cmnt.ct", "this is a cmnt-ciphertext file"),
        ("integers multiply - -", "only one integer"),
        ("serve --card card", "cannot be used with"),
    ] {
        folder.run(&format!("{command} --insecure")).refused(cause);
    }
    folder.run("key put k cnt.public").refused("not provisioned with --insecure");
    assert_eq!(folder.list(), files);

    folder.run("cnt keygen --insecure --group toy --secret-key s --public-key p").ok();
    assert_eq!(folder.path("s").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    folder.run("cnt decrypt --insecure --key s cnt.ct").refused("another key");
}

#[test]
fn a_card_allows_insecure_schemes_only_if_it_was_provisioned_to() {
    let folder = Folder::new();
    folder.copy(V1, "");
    for (card, flag) in [("strict", ""), ("lenient", "--insecure")] {
        let files = "--token-file admin.token --passphrase-file passphrase";
        folder.run(&format!("provision {card} --name 127.0.0.1 --ca ca.pem {files} {flag}")).ok();
        assert_eq!(folder.run(&format!("inspect {card} --json")).json()["insecure"], !flag.is_empty());
    }
}

#[test]
fn version_1_files_are_still_read() {
    let folder = Folder::new();
    folder.copy(V1, "");
    for (file, kind, fact, value) in [
        ("cmnt.public", "CMNT public key", "modulus_bits", json!(160_000)),
        ("cnt.secret", "CNT secret key (secret)", "group", json!("toy")),
        ("cnt.ct", "CNT ciphertext", "count", json!(2)),
        ("long.integer", "long integer", "bytes", json!(9)),
        ("one.bits", "plain bits", "count", json!(1)),
    ] {
        let facts = folder.run(&format!("inspect {file} --json")).json();
        assert!(facts["kind"] == kind && facts[fact] == value, "{file}: {facts}");
    }
    assert_eq!(folder.run("integers multiply long.integer long.integer").ok(), "0x100000000000000020000000000000001\n");
}
