//! The tables that an appliance builds for its keys, over the simulator.

use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, KeyOptions, MasterKey};
use scotopic_testing::direct::{ADMINISTRATOR, LARGE_CARD, provisioned};
use scotopic_testing::{Direct, rng};
use serde_json::{Value, json};

use crate::rig::TABLE;

/// A key with this bound, and a ciphertext that it takes to its bound.
fn key_and_ciphertext(bound: u64, constant_time: bool) -> [Vec<u8>; 2] {
    let master = MasterKey::generate_with(Curve::PAPER, 1, Bounds { x: 1 << 25, y: 1 << 25 }, &mut rng()).unwrap();
    let options = KeyOptions { result_bound: Some(bound), weight_bound: Some(1), constant_time };
    let key = master.function_key_with(&Function::diagonal(&[1]).unwrap(), options).unwrap();
    let root = 1 << (bound.ilog2() / 2);
    let ciphertext = master.public_key().encrypt_with(&[root], &[bound as i64 / root], &mut rng()).unwrap();
    [key.as_bytes().into(), ciphertext.as_bytes().into()]
}

fn bits(direct: &mut Direct) -> Value {
    direct.call("GET /v1/tables", b"").with(200)["tables"][0]["bits"].clone()
}

#[test]
fn a_stored_key_always_has_its_table_and_no_request_builds_one() {
    let (card, [key, ciphertext]) = (provisioned(LARGE_CARD), key_and_ciphertext(1 << 24, true));
    let check = |direct: &mut Direct| {
        assert_eq!(bits(direct), 18);
        let reply = direct.call("POST /v1/qf/decrypt?keys=k", &ciphertext).with(200);
        assert_eq!((&reply["results"], &reply["setup"]["fabric_cycles"]), (&json!(["+00000000016777216"]), &json!(0)));
    };
    let mut direct = Direct::unlocked(&card);
    let client = direct.send(Some(ADMINISTRATOR), "PUT /v1/keys/k", &key);
    // The first slice only clears the table.
    assert!((0..3).all(|_| direct.poll()));
    let building = direct.call("GET /v1/health", b"").with(200)["building"].clone();
    assert!(building["bits"] == 18 && (1..1 << 18).contains(&building["entries"].as_u64().unwrap()), "{building}");
    direct.reply(client).with(201);
    assert!(direct.call("GET /v1/health", b"").with(200).get("building").is_none());
    check(&mut direct);

    let mut direct = Direct::unlocked(&card);
    check(&mut direct);
    direct.call(&format!("POST {TABLE}?bits=12"), b"").with(200);
    direct.call(&format!("DELETE {TABLE}"), b"").with(204);
    check(&mut direct);
    direct.call("DELETE /v1/keys/k", b"").with(204);
    direct.call(&format!("DELETE {TABLE}"), b"").with(204);
    assert_eq!(bits(&mut direct), Value::Null);
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_a_result_past_two_to_the_fortieth_needs_no_table_file() {
    for constant_time in [false, true] {
        let (mut direct, files) = (Direct::start(), key_and_ciphertext(1 << 41, constant_time));
        let reply = direct.call("POST /v1/qf/decrypt?keys=-", &files.concat()).with(200);
        assert_eq!((reply["results"][0].as_str().unwrap().parse(), bits(&mut direct)), (Ok(1i64 << 41), json!(21)));
    }
}
