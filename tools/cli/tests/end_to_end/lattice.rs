//! Polynomial products, YASHE and BFV. `tools/schemes/lattice/tests` holds their results to the definitions.

use std::os::unix::fs::PermissionsExt;

use scotopic_emulator::Engine;
use serde_json::json;

use crate::manual;
use crate::rig::{Folder, Rig};
use crate::samples::V1;

on_both_engines!(
    a_version_1_polynomial_still_multiplies;
    long: version_1_yashe_files_still_work, version_1_bfv_files_and_the_librarys_still_work,
    the_guide_prints_what_it_shows, set_two_decrypts_after_a_multiplication
);

fn samples(folder: &Folder) {
    folder.copy(&format!("{V1}/lattice"), "");
}

fn a_version_1_polynomial_still_multiplies(rig: &Rig) {
    samples(rig);
    // (1 + 2X + 3X^2) X^1023 = X^1023 - 2 - 3X
    rig.write("last", "0\n".repeat(1023) + "1\n");
    let product = rig.ask("polynomials multiply polynomial last --degree 1024 --modulus 12289").results();
    assert_eq!(product, [&[12287, 12286][..], &[0; 1021], &[1]].concat());
    rig.ask("polynomials multiply polynomial last").refused("needs --degree and --modulus");
    rig.ask("polynomials multiply polynomial last --degree 1024 --modulus 17").refused("the parameters differ");
    rig.ask("polynomials multiply last last --degree 32768 --modulus 17").refused("1024 to 16384");
}

fn version_1_yashe_files_still_work(rig: &Rig) {
    samples(rig);
    let switch = "yashe switch-key --insecure --key yashe.evaluation yashe.product -o square.ct";
    rig.ask(switch).refused("not provisioned with --insecure");
    rig.run(&format!("{switch} --engine {}", rig.engine)).ok();
    rig.write("values", "7,-1");
    rig.run("yashe encrypt --insecure --public-key yashe.public values -o new.ct").ok();
    for (file, values) in
        [("yashe.ct", [1, 2, 3]), ("yashe.product", [1, 4, 10]), ("square.ct", [1, 4, 10]), ("new.ct", [7, -1, 0])]
    {
        assert_eq!(
            rig.run(&format!("yashe decrypt --insecure --secret-key yashe.secret {file} --count 3")).results(),
            values
        );
    }
}

fn version_1_bfv_files_and_the_librarys_still_work(rig: &Rig) {
    samples(rig);
    rig.ask("key put ours bfv.key").ok();
    assert!(rig.ask("key list").ok().contains("bfv-relinearisation-key"));
    rig.ask("bfv multiply --key ours bfv.ct bfv.ct -o square.ct").ok();
    rig.ask("bfv add --parameters fhe.parameters fhe.ct square.ct -o sum.ct").ok();
    assert!(rig.read("square.ct").starts_with(b"SCOTOPIC") && !rig.read("sum.ct").starts_with(b"SCOTOPIC"));
    let decrypt = "bfv decrypt --parameters fhe.parameters --secret-key fhe.secret --coefficients --count 3";
    assert_eq!(rig.run(&format!("{decrypt} sum.ct")).results(), [2, 6, 13]);
    rig.write("values", "7,8,9");
    let encrypt = "bfv encrypt --parameters fhe.parameters --public-key fhe.public --coefficients values -o new.ct";
    rig.run(encrypt).refused("value 2 is too large: the plaintext modulus 17 holds magnitudes up to 8");
    rig.run(&format!("{encrypt} --modular")).ok();
    assert_eq!(rig.run(&format!("{decrypt} new.ct")).results(), [7, 8, 9]);
    rig.run("bfv convert --parameters fhe.parameters --key fhe.relinearisation -o new.key").ok();
    assert!(rig.read("new.key") == rig.read("bfv.key"));
    rig.ask("bfv add fhe.ct fhe.ct -o refused").refused("needs --parameters");
}

fn the_guide_prints_what_it_shows(rig: &Rig) {
    let (_server, url) = rig.serve(&format!("--insecure --engine {}", rig.engine));
    let urls = [url];
    manual::steps("docs/lattice.md").iter().for_each(|(line, shown)| manual::run(rig, &urls, line, shown));
}

/// The workload's own check is that decryption. On the rtl engine it also has a derived time.
fn set_two_decrypts_after_a_multiplication(rig: &Rig) {
    let report = rig.run(&format!("bench yashe-mult --json --engine {}", rig.engine)).json();
    assert_eq!(report["correct"], true);
    let fabric_ms = report["fabric_cycles"].as_f64().unwrap() / 210e3;
    assert!(fabric_ms < 17.8 && report["device_ms"].as_f64().unwrap_or(fabric_ms) <= 20.0, "{report}");
}

#[test]
fn bfv_gives_integers_by_default_and_residues_when_asked() {
    let rig = Rig::on(Engine::Model);
    for name in ["a", "b"] {
        let keys = format!("--secret-key {name}.secret --public-key {name}.public --relinearisation-key {name}.relin");
        rig.run(&format!("bfv keygen --parameters {name}.parameters {keys}")).ok();
    }
    let bfv = |command: &str| format!("bfv {command} --parameters a.parameters");
    let decrypt = |rest: &str| rig.run(&bfv(&format!("decrypt --secret-key a.secret --count 2 {rest}")));
    for (name, values) in [("x", "3,300"), ("y", "-5,1000")] {
        rig.write(name, values);
        rig.run(&bfv(&format!("encrypt --public-key a.public {name} -o {name}.ct"))).ok();
    }
    rig.ask(&bfv("multiply --key a.relin x.ct y.ct -o xy.ct")).ok();
    assert_eq!(decrypt("xy.ct").results(), [-15, 300_000]);
    let facts = rig.run("inspect xy.ct --json").json();
    assert!(facts["bound"] == 1 << 30 && facts["setup_id"] == rig.run("inspect a.public --json").json()["setup_id"]);
    let t = facts["plaintext_modulus"].as_i64().unwrap();
    assert_eq!(decrypt("xy.ct --modular").results(), [t - 15, 300_000]);

    let square = bfv("multiply --key a.relin xy.ct xy.ct -o square.ct");
    rig.ask(&square).refused("a larger --result-bound, or give --modular");
    rig.ask(&format!("{square} --modular")).ok();
    assert_eq!(decrypt("square.ct").results(), [225, 90_000_000_000 % t]);
    rig.ask(&bfv("multiply --key b.relin x.ct y.ct -o refused")).refused("belong to different keys");
    rig.run(&bfv("decrypt --secret-key b.secret x.ct")).refused("belong to different keys");
    rig.ask("key put secret a.secret").refused("a.secret");
}

#[test]
fn version_2_files_still_work() {
    let rig = Rig::on(Engine::Model);
    samples(&rig);
    rig.copy(&V1.replace("v1", "v2/lattice"), "v2");
    let parameters = "--parameters fhe.parameters";
    rig.run(&format!("bfv convert {parameters} v2/fhe.ct -o converted.ct")).ok();
    assert!(rig.read("converted.ct") == rig.read("v2/bfv.ct"));
    rig.write("one", "-1");
    rig.run(&format!("bfv encrypt {parameters} --public-key v2/fhe.public --coefficients --bound 1 one -o one.ct"))
        .ok();
    rig.ask(&format!("bfv add {parameters} v2/bfv.ct one.ct -o sum.ct")).ok();
    let sum = rig.run(&format!("bfv decrypt {parameters} --secret-key v2/fhe.secret --count 3 sum.ct"));
    assert_eq!(sum.results(), [0, -2, 3]);
    rig.run(&format!("bfv convert {parameters} --key v2/fhe.relinearisation -o converted.key")).ok();
    let setup = |file: &str| rig.run(&format!("inspect {file} --json")).json()["setup_id"].as_str().unwrap().to_owned();
    assert_eq!(setup("converted.key"), setup("v2/fhe.ct"));
    for (file, values) in [("yashe.ct", [1, -2, 3]), ("yashe.product", [1, -4, 10])] {
        let plain = rig.run(&format!("yashe decrypt --insecure --secret-key yashe.secret v2/{file} --count 3"));
        assert_eq!(plain.results(), values);
    }
    let mut later = rig.read("v2/fhe.ct");
    let version = later.windows(8).position(|window| window == b"SCOTOPIC").unwrap() + 10;
    later[version] += 1;
    rig.write("later.ct", later);
    rig.run(&format!("bfv decrypt {parameters} --secret-key v2/fhe.secret later.ct")).refused("version 3");
}

#[test]
fn every_yashe_command_needs_the_flag() {
    let folder = Folder::new();
    for command in [
        "keygen --set I --secret-key s --public-key p --evaluation-key e",
        "encrypt --public-key p values -o out",
        "decrypt --secret-key s text",
        "add a b -o out",
        "multiply --key k a b -o out",
        "rounded-multiply a b -o out",
        "switch-key --key k a -o out",
    ] {
        folder.run(&format!("yashe {command}")).refused("overstretched NTRU; give --insecure");
    }
    assert!(folder.list().is_empty());
}

#[test]
fn secret_keys_are_private_and_inspect_shows_only_sizes() {
    let folder = Folder::new();
    samples(&folder);
    let bfv = "bfv keygen --degree 4096 --parameters n --public-key p --relinearisation-key r --secret-key";
    folder.run(&format!("{bfv} ./p")).refused("named twice");
    folder.run(&format!("{bfv} s")).ok();
    assert_eq!(folder.run("inspect s --json").json()["kind"], "bfv-secret-key (secret)");
    folder.run("yashe keygen --insecure --set I --secret-key t --public-key q --evaluation-key e").ok();
    for file in ["s", "t"] {
        assert_eq!(std::fs::metadata(folder.path(file)).unwrap().permissions().mode() & 0o777, 0o600);
    }
    folder
        .run(
            "yashe keygen --insecure --set I --plaintext-modulus 1024 --secret-key u --public-key v --evaluation-key w",
        )
        .ok();
    folder.run("yashe decrypt --insecure --secret-key u yashe.ct").refused("different keys");
    let mut facts = folder.run("inspect t --json").json();
    facts.as_object_mut().unwrap().remove("setup_id").unwrap();
    assert_eq!(
        facts,
        json!({ "kind": "yashe-secret-key (secret)", "degree": 4096, "modulus_bits": 124, "plaintext_modulus": 1_048_575 })
    );
    for (file, kind) in [("polynomial", "polynomial"), ("yashe.product", "yashe-product"), ("bfv.ct", "bfv-ciphertext")]
    {
        assert_eq!(folder.run(&format!("inspect {file} --json")).json()["kind"], kind);
    }
}
