//! Each route, driven by curl.

use scotopic_appliance::limits::MAX_STORED_KEYS;
use scotopic_emulator::Engine;
use scotopic_protocol::limits::{MAX_BODY_BYTES, MAX_KEYS};
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::{Sample, Target, rng, table_file};
use serde_json::json;

use crate::rig::{TABLE, curl, start};

on_both_engines!(keys_are_stored_used_and_deleted, tables_come_and_go, pairings_match_arkworks, mistakes_are_named);

fn keys_are_stored_used_and_deleted(engine: Engine) {
    let (appliance, Sample { ciphertext, keys, results }) = (start(engine), Sample::new(2, 3));
    let call = |request: &str, body: &[u8]| curl(&appliance, request, body);
    assert_eq!(call("GET /v1/health", b"").with(200)["engine"], engine.to_string());
    call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    call("PUT /v1/keys/a", &keys[2]).with(201);
    let key = call("PUT /v1/keys/a", &keys[0]).with(200)["key"].clone();
    assert_eq!((&key["name"], &key["n"], &key["diagonal"]), (&json!("a"), &json!(2), &json!(true)));
    call("PUT /v1/keys/a", &keys[1][..100]).refused(400, "malformed", "truncated");

    let body = [&keys[1][..], &ciphertext, &keys[2]].concat();
    let reply = call("POST /v1/qf/decrypt?keys=-,a%2C-", &body).with(200);
    assert_eq!(reply["results"], json!([results[1], results[0], results[2]]));
    assert_eq!(call("GET /v1/keys", b"").with(200), json!({ "keys": [key] }));

    call("DELETE /v1/keys/a", b"").with(204);
    call("DELETE /v1/keys/a", b"").refused(404, "unknown_key", "\"a\"");
    call("POST /v1/qf/decrypt?keys=a", &ciphertext).refused(404, "unknown_key", "\"a\"");
}

fn tables_come_and_go(engine: Engine) {
    let appliance = start(engine);
    let call = |method, query, body: &[u8]| curl(&appliance, &format!("{method} {TABLE}{query}"), body);
    let assert_table = |bits, fingerprint_bits| {
        let table = json!({ "curve": "bn254-beuchat", "bits": bits, "fingerprint_bits": fingerprint_bits });
        assert_eq!(curl(&appliance, "GET /v1/tables", b"").with(200), json!({ "tables": [table] }));
    };
    call("POST", "?bits=8&fingerprint_bits=20", b"").with(200);
    assert_table(8, 20);

    // curl waits for 100 Continue before a body of more than 1 MiB.
    let mut file = table_file(17);
    call("PUT", "", &file).with(200);
    assert_table(17, 34);
    curl(&appliance, "PUT /v1/tables/gofe-bn256", &file).refused(422, "bad_table", "made for the curve");
    curl(&appliance, "PUT /v1/tables/p256", &file).refused(422, "unknown_curve", "p256");
    file[1 << 20] ^= 1;
    call("PUT", "", &file).refused(422, "bad_table", "checksum");
    call("POST", "?bits=28", b"").refused(422, "bad_table", "2^28");
    assert_table(17, 34);

    call("DELETE", "", b"").with(204);
    call("DELETE", "", b"").refused(404, "no_table", "bn254-beuchat");
}

fn pairings_match_arkworks(engine: Engine) {
    let appliance = start(engine);
    for count in [1, 3] {
        let pairs = oracle::random_pairs(Curve::PAPER, count, &mut rng()).unwrap();
        let hex = |bytes: &Vec<u8>| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let expected: Vec<_> = oracle::pairings(&pairs).unwrap().iter().map(hex).collect();
        assert_eq!(curl(&appliance, "POST /v1/pairings", &pairs).with(200)["results"], json!(expected));
    }
}

fn mistakes_are_named(engine: Engine) {
    let (appliance, Sample { ciphertext, keys, .. }) = (start(engine), Sample::new(1, 1));
    let (key, none) = (&keys[0], &Vec::new());
    let too_many = format!("POST /v1/qf/decrypt?keys={}", vec!["a"; MAX_KEYS + 1].join(","));
    let other_dimension = [key.clone(), Sample::new(2, 0).ciphertext].concat();
    for (request, body, status, code, text) in [
        ("GET /", none, 404, "unknown_route", "\"/\""),
        ("GET /v2/health", none, 404, "unknown_route", "/v2/health"),
        ("GET /v1/keys/a", none, 405, "wrong_method", "PUT, DELETE"),
        ("GET /v1/pairings", none, 405, "wrong_method", "POST"),
        ("GET /v1/health?verbose", none, 400, "bad_parameter", "verbose"),
        ("GET /v1/health", key, 413, "body_too_large", "at most 0"),
        ("PUT /v1/keys/-", key, 400, "bad_parameter", "a name is"),
        ("PUT /v1/keys/a/b", key, 400, "bad_parameter", "a name is"),
        ("PUT /v1/keys/a", &ciphertext, 400, "malformed", "this is a ciphertext"),
        ("PUT /v1/keys/a", &b"{}".to_vec(), 400, "malformed", "not a Scotopic binary file"),
        ("POST /v1/pairings", &vec![0; MAX_BODY_BYTES], 400, "malformed", "not a Scotopic binary file"),
        ("POST /v1/pairings", &vec![0; MAX_BODY_BYTES + 1], 413, "body_too_large", "at most 8388608"),
        ("POST /v1/qf/decrypt?keys=a&constant_time=1", &ciphertext, 400, "bad_parameter", "must be true or false"),
        ("POST /v1/qf/decrypt", &ciphertext, 400, "bad_parameter", "?keys="),
        (&too_many, &ciphertext, 400, "malformed", "the number of keys is 129"),
        ("POST /v1/qf/decrypt?keys=-", &ciphertext, 400, "malformed", "0 key files, but `keys` calls for 1"),
        ("POST /v1/qf/decrypt?keys=-", key, 400, "malformed", "no ciphertext"),
        (
            "POST /v1/qf/decrypt?keys=-",
            &[key.clone(), ciphertext.repeat(2)].concat(),
            400,
            "malformed",
            "more than one ciphertext",
        ),
        ("POST /v1/qf/decrypt?keys=-", &other_dimension, 422, "wrong_dimension", "dimension 2"),
        ("POST /v1/tables/gofe-bn256", none, 400, "bad_parameter", "?bits="),
        ("POST /v1/tables/gofe-bn256?bits=many", none, 400, "bad_parameter", "many"),
        ("PUT /v1/tables/gofe-bn256", none, 422, "bad_table", "not a table file"),
    ] {
        curl(&appliance, request, body).refused(status, code, text);
    }
    // None of them stored a key or waited for a table.
    assert_eq!(curl(&appliance, "GET /v1/keys", b"").with(200), json!({ "keys": [] }));
    assert_eq!(curl(&appliance, "GET /v1/tables", b"").with(200), json!({ "tables": [] }));
}

#[test]
fn a_full_store_takes_a_replacement_but_no_new_key() {
    let (appliance, Sample { keys, .. }) = (start(Engine::Model), Sample::new(1, 1));
    let mut client = Target::of(&appliance).connect();
    for name in 0..MAX_STORED_KEYS {
        assert_eq!(client.call(&format!("PUT /v1/keys/{name}"), &keys[0]).status, 201);
    }
    curl(&appliance, "PUT /v1/keys/new", &keys[0]).refused(507, "too_many_keys", "1024 keys");
    curl(&appliance, "PUT /v1/keys/0", &keys[0]).with(200);
    curl(&appliance, "DELETE /v1/keys/1", b"").with(204);
    curl(&appliance, "PUT /v1/keys/new", &keys[0]).with(201);
}
