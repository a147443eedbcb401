//! python-paillier's vectors, which `tests/phe/README.md` describes.

use std::fs;

use scotopic_emulator::Engine;
use scotopic_paillier_host::files::Content::{self, Ciphertexts, Nonces, Plaintexts};
use scotopic_paillier_host::routes::{Operand, Route};
use scotopic_paillier_host::{BigInt, BigUint, Key, PrivateKey, PublicKey};
use serde_json::Value;

use crate::rig::{Rig, in_repository};

fn read(name: &str) -> Value {
    serde_json::from_slice(&fs::read(in_repository(&format!("tools/cli/tests/phe/{name}.json"))).unwrap()).unwrap()
}

fn number<T: std::str::FromStr<Err: std::fmt::Debug>>(value: &Value) -> T {
    value.as_str().unwrap().parse().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn column<'a, T: std::str::FromStr<Err: std::fmt::Debug>>(
    cases: impl IntoIterator<Item = &'a Value>,
    name: &str,
) -> Vec<T> {
    cases.into_iter().map(|case| number(&case[name])).collect()
}

fn every_vector(rig: &Rig, bits: usize) {
    let file = read(&format!("paillier_{bits}"));
    let public = PublicKey::new(number(&file["n"])).unwrap();
    let private = PrivateKey::new(public.clone(), number(&file["p"]), number(&file["q"])).unwrap();
    assert_eq!(public.largest(), number(&file["max_int"]));
    let [encrypt, add, mul, dot, overflow] = ["encrypt", "add", "mul", "dot", "overflow"].map(|name| list(&file[name]));
    let route = |path| Route::new(&rig.client, path, public.n());
    let pair = |path, both: [(Content, &[BigUint]); 2]| {
        route(path).each(&both.map(|(content, values)| Operand::Residues(content, values))).unwrap()
    };

    let plaintexts: Vec<_> = column(encrypt, "m").iter().map(|m| public.residue(m)).collect();
    let fresh = pair("paillier/encrypt", [(Plaintexts, &plaintexts), (Nonces, &column(encrypt, "r"))]);
    assert_eq!(fresh, column(encrypt, "c"));
    let input = |index: &Value| fresh[index.as_u64().unwrap() as usize].clone();
    for case in add.iter().chain(overflow) {
        let add = |a, b| pair("paillier/add", [(Ciphertexts, &[a]), (Ciphertexts, &[b])]).remove(0);
        assert_eq!(list(&case["inputs"]).iter().map(input).reduce(add), Some(number(&case["c"])));
    }
    let (inputs, factors) = (Vec::from_iter(mul.iter().map(|case| input(&case["input"]))), column(mul, "k"));
    let products =
        route("paillier/multiply").each(&[Operand::Residues(Ciphertexts, &inputs), Operand::Scalars(&factors)]);
    assert_eq!(products.unwrap(), column(mul, "c"));
    for case in dot {
        let ciphertexts: Vec<_> = list(&case["cs"]).iter().map(number).collect();
        let weights: Vec<_> = list(&case["w"]).iter().map(number).collect();
        assert_eq!(route("paillier/dot").dot(&ciphertexts, &weights).unwrap(), [number(&case["c"])]);
    }

    let (all, key) = ([encrypt, add, mul, dot, overflow].concat(), private.to_binary().unwrap());
    let (decrypt, ciphertexts) =
        (Route { key: Some(Key::File(&key)), gives: Plaintexts, ..route("paillier/decrypt") }, column(&all, "c"));
    let plaintexts = decrypt.each(&[Operand::Residues(Ciphertexts, &ciphertexts)]).unwrap();
    assert_eq!(plaintexts, column(&all, "raw"));
    assert_eq!(plaintexts, private.decrypt(&ciphertexts).unwrap());
    for (case, plaintext) in all.iter().zip(plaintexts) {
        assert_eq!(public.signed(plaintext).ok(), case.get("expected").map(number::<BigInt>));
    }
}

#[test]
fn every_vector_passes_on_the_simulator() {
    [1024, 2048, 3072].into_iter().for_each(|bits| every_vector(&Rig::on(Engine::Model), bits));
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_the_vectors_of_2048_bits_pass_on_the_rtl() {
    every_vector(&Rig::on(Engine::Rtl), 2048);
}

fn pheutils_files_decrypt_to_what_it_printed(rig: &Rig) {
    let file = read("pheutil");
    rig.write("private", file["private"].to_string());
    rig.write("public", file["public"].to_string());
    rig.ask("key put stored private").ok();
    let cases = list(&file["cases"]);
    for (index, case) in cases.iter().enumerate() {
        rig.write(&index.to_string(), case["file"].to_string());
        let printed = rig.ask(&format!("paillier decrypt --key stored {index}"));
        assert_eq!(printed.ok().trim(), case["expected"]);
    }
    // The third is the sum of the first two.
    rig.ask("paillier add 0 ./1 --public-key public --deterministic -o sum").ok();
    assert_eq!(rig.run("paillier decrypt --on-host --key private sum").ok().trim(), cases[2]["expected"]);
}

#[test]
fn pheutils_files_decrypt_on_the_simulator() {
    let rig = Rig::on(Engine::Model);
    pheutils_files_decrypt_to_what_it_printed(&rig);
    let alone = rig.run("paillier decrypt --key private 1 --stats");
    assert!(alone.ok() == "-451.5\n" && alone.stats()["fabric_cycles"].as_u64() > Some(0));
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_pheutils_files_decrypt_on_the_rtl() {
    pheutils_files_decrypt_to_what_it_printed(&Rig::on(Engine::Rtl));
}
