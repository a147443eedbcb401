//! A projection that starts while its ciphertext arrives, over the simulator.

use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, Function, MasterKey, Matrix};
use scotopic_testing::direct::ADMINISTRATOR;
use scotopic_testing::{Direct, head, rng};
use serde_json::json;

const REQUEST: &str = "POST /v1/qf/decrypt?set=s";
const COLUMNS: usize = 200;
/// Of the body: its first piece, and some of the next.
const EARLY_BYTES: usize = 40 << 10;

/// An appliance with a set, and a ciphertext that has the label one.
fn start() -> (Direct, Vec<u8>) {
    let master = MasterKey::generate_with(Curve::PAPER, COLUMNS, Bounds { x: 1, y: 1 }, &mut rng()).unwrap();
    let matrix = Matrix::from_rows(&[vec![1; COLUMNS]]).unwrap();
    let projected = master.project(&matrix).unwrap();
    let key = |weight| {
        projected.function_key(&Function::diagonal(&[weight]).unwrap(), Some(1 << 16)).unwrap().as_bytes().to_vec()
    };
    let set = [master.projection(&matrix, true).unwrap().as_bytes().into(), key(-1), key(1)].concat();
    let mut direct = Direct::start();
    direct.call("PUT /v1/sets/s?output=label&quota=99", &set).with(201);
    (direct, master.public_key().encrypt_with(&[1; COLUMNS], &[1; COLUMNS], &mut rng()).unwrap().as_bytes().into())
}

/// Sends the start of a request, and lets the appliance do all that it can.
fn stall(direct: &mut Direct, ciphertext: &[u8]) -> usize {
    let (client, jobs) = (direct.connect(), direct.controls.jobs.get());
    direct.write(
        client,
        &[head(Some(ADMINISTRATOR), REQUEST, ciphertext.len()).as_bytes(), &ciphertext[..EARLY_BYTES]].concat(),
    );
    (0..100).for_each(|_| _ = direct.poll());
    assert!(direct.controls.jobs.get() > jobs && !direct.has_reply(client), "the cores must have started");
    client
}

fn finish(direct: &mut Direct, client: usize, ciphertext: &[u8]) -> (serde_json::Value, u64) {
    let jobs = direct.controls.jobs.get();
    direct.write(client, &ciphertext[EARLY_BYTES..]);
    let answer = direct.reply(client);
    (serde_json::from_slice(&answer.body).unwrap(), direct.controls.jobs.get() - jobs)
}

#[test]
fn a_stalled_client_keeps_its_work_until_another_wants_the_cores() {
    let (mut direct, ciphertext) = start();
    let client = stall(&mut direct, &ciphertext);
    direct.call("GET /v1/health", b"").with(200);
    let (label, undisturbed) = finish(&mut direct, client, &ciphertext);
    assert_eq!(label, json!({ "label": 1 }));

    let client = stall(&mut direct, &ciphertext);
    assert_eq!(direct.call(REQUEST, &ciphertext).with(200), label);
    let (again, jobs) = finish(&mut direct, client, &ciphertext);
    assert!(again == label && jobs > undisturbed, "{again}: {jobs} jobs, against {undisturbed}");
    assert_eq!(direct.metric("quota_left{set=\"s\"}"), 96);
}

#[test]
fn an_abandoned_request_is_wiped_and_costs_no_quota() {
    let (mut direct, ciphertext) = start();
    let client = stall(&mut direct, &ciphertext);
    let jobs = direct.controls.jobs.get();
    direct.hang_up(client);
    while direct.poll() {}
    assert_eq!(direct.controls.jobs.get(), jobs + 2, "its last run, and the wipe");
    assert_eq!(direct.metric("quota_left{set=\"s\"}"), 99);
    assert_eq!(direct.call(REQUEST, &ciphertext).with(200), json!({ "label": 1 }));
}

#[test]
fn a_bad_point_is_answered_only_after_the_whole_body_and_costs_quota() {
    let (mut direct, mut ciphertext) = start();
    ciphertext[200..264].fill(0xff);
    let client = stall(&mut direct, &ciphertext);
    assert_eq!(finish(&mut direct, client, &ciphertext).0["error"]["code"], "no_label");
    assert_eq!(direct.metric("quota_left{set=\"s\"}"), 98);
}

#[test]
fn a_lock_stops_a_request_that_is_still_arriving() {
    let (mut direct, ciphertext) = start();
    let client = stall(&mut direct, &ciphertext);
    direct.call("POST /v1/lock", b"").with(204);
    assert_eq!(finish(&mut direct, client, &ciphertext).0["error"]["code"], "locked");
}
