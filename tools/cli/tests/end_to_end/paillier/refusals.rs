//! Bad input gets a clear error, from the command and from the appliance itself.

use scotopic_paillier_host::files::Content;
use scotopic_paillier_host::{BigUint, PrivateKey, files, wire};
use serde_json::json;

use super::with_samples;

#[test]
fn a_ciphertext_that_is_zero_too_large_or_not_coprime_is_named() {
    let rig = with_samples();
    let key = rig.read("private.key");
    let (public, p) =
        (PrivateKey::from_bytes(&key).unwrap().public().clone(), files::PrivateKey::parse(&key).unwrap().p);
    rig.ask("key put stored private.json").ok();
    for (value, cause) in [
        (BigUint::ZERO, "is zero"),
        (public.square().clone(), "not below N^2"),
        (wire::integer(p) * 5u8, "not coprime to N"),
    ] {
        rig.write("bad", json!({ "v": value.to_string(), "e": 0 }).to_string());
        rig.ask("paillier decrypt --key stored bad").refused(cause);
        rig.run("paillier decrypt --on-host --key private.json bad").refused(cause);
        for operation in ["add number.json bad", "multiply bad 2", "sum bad", "rerandomise bad"] {
            rig.ask(&format!("paillier {operation} --public-key public.json -o result")).refused(cause);
        }
        let file = wire::residues(Content::Ciphertexts, public.n(), &[1u8.into(), 1u8.into(), value]).unwrap();
        rig.target.call("POST /v1/paillier/decrypt?key=stored", &file).refused(422, "bad_ciphertext", cause);
        let query = [&rig.read("points.database")[..], &file].concat();
        rig.target.call("POST /v1/distances/squared?key=-", &query).refused(422, "bad_ciphertext", cause);
    }
    assert!(!rig.path("result").exists());
}

#[test]
fn an_even_modulus_is_named() {
    let rig = with_samples();
    rig.ask("modular power --modulus 1000 3 5").refused("the modulus is even");
    let mut file = rig.read("integers");
    file[80] &= !1;
    rig.target.call("POST /v1/modular/multiply", &file.repeat(2)).refused(400, "malformed", "the modulus is even");
    rig.write("even", json!({ "kty": "DAJ", "alg": "PAI-GN1", "n": format!("g{}", "A".repeat(171)) }).to_string());
    rig.ask("paillier encrypt --public-key even 1 -o -").refused("the modulus is even");
}

#[test]
fn other_mistakes_are_named() {
    let rig = with_samples();
    rig.run("paillier keygen --bits 1024 --private-key other --public-key other.public").ok();
    rig.ask("key put points points.database").ok();
    rig.write("three", "1,2,3");
    rig.write("large", "1,101");
    let mut damaged = rig.read("matrix.array");
    damaged[64] ^= 1;
    rig.write("damaged", damaged);
    for (command, cause) in [
        ("mife decrypt --key function.key user-0.ct", "user 1's ciphertext is missing"),
        ("mife decrypt --key function.key user-0.ct user-1.ct user-0.ct", "user 0's ciphertext"),
        ("mife decrypt --key user-0.key user-0.ct", "expected a mife-function-key file"),
        ("mife encrypt --key user-0.key three -o out", "there are 3 values, and the key takes 2"),
        ("mife encrypt --key user-0.key large -o out", "value 1 is out of bounds"),
        ("paillier decrypt --key other number.json", "for another key"),
        ("paillier decrypt --key public.json number.json", "expected a private key"),
        ("paillier decrypt --key points number.json", "is a distance-database, not a paillier-private-key"),
        ("paillier decrypt --key absent number.json", "there is no file \"absent\""),
        ("paillier decrypt --key private.json damaged", "checksum"),
        ("paillier decrypt --key private.json three", "not pheutil's ciphertext"),
        ("paillier encrypt --public-key public.json large --bound 100 -o out", "above the declared bound"),
        ("paillier encrypt --public-key public.json 1e300 -o out", "overflow"),
        ("paillier add matrix.array three -o out", "the shapes [2, 2] and [3] differ"),
        ("paillier dot matrix.array three -o out", "has 2 values, and a row of the weights 3"),
        ("modular multiply --modulus 7 7 1", "below the modulus"),
        ("modular power --modulus 7 2 -1", "an exponent must be at least zero"),
        ("modular power --modulus 7 2.5 1", "2.5 is not an integer"),
        ("modular power --modulus 1 0 1", "at least 3"),
    ] {
        rig.ask(command).refused(cause);
    }
    rig.run("mife keygen --master-key master.key three -o out").refused("1 rows of 3, not 2 of 2");
    rig.run("mife user-key --master-key master.key --user 2 -o out").refused("outside the limits of 0 to 1");
    assert!(!rig.path("out").exists());
}

#[test]
fn decrypting_is_a_grant_of_its_own() {
    let rig = with_samples();
    rig.ask("key put stored private.json").ok();
    let put =
        |grants: &str| rig.ask(&format!("credential put c --role client --holder-token token --key stored {grants}"));
    let decrypt = || rig.ask("paillier decrypt --key stored number.json --token-file token");
    for grants in ["", "--allow paillier --allow own_keys --allow lattice"] {
        put(grants).ok();
        decrypt().refused("no grant for the operation paillier_decrypt");
    }
    put("--allow paillier_decrypt").ok();
    assert_eq!(decrypt().ok(), "-451.5\n");
    assert!(rig.ask("credential list").ok().contains("c\tclient\tpaillier_decrypt\tstored\t-"));
    rig.ask("credential revoke c").ok();
}
