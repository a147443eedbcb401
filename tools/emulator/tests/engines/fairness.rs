//! Long requests beside short ones, on an exact clock.

use std::time::Duration;

use scotopic_emulator::Engine;
use scotopic_http::MAX_CONNECTIONS;
use scotopic_schemes::qf::{Bounds, Function, KeyOptions, MasterKey};
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::direct::ADMINISTRATOR;
use scotopic_testing::{Direct, Sample, Target, metric, rng, table_file};
use serde_json::json;

use crate::access::body;
use crate::credentials::grant;
use crate::lifetime::eventually;
use crate::rig::{TABLE, start};

on_both_engines!(a_long_search_answers_health_checks_and_stops_when_its_client_goes);

const LONG: &str = "POST /v1/qf/decrypt?keys=-";
const TABLE_BITS: u32 = 14;

/// Keys, and a ciphertext whose result is the last that a search to their bound comes to.
fn long_search(keys: usize, constant_time: bool) -> (String, Vec<u8>) {
    let bound = 1 << (2 * TABLE_BITS);
    let master = MasterKey::generate_with(Curve::PAPER, 1, Bounds { x: bound, y: 1 }, &mut rng()).unwrap();
    let options = KeyOptions { result_bound: Some(bound), weight_bound: Some(1), constant_time };
    let key = master.function_key_with(&Function::diagonal(&[1]).unwrap(), options).unwrap();
    let ciphertext = master.public_key().encrypt_with(&[bound as i64], &[1], &mut rng()).unwrap();
    (LONG.to_owned() + &",-".repeat(keys - 1), [&key.as_bytes().repeat(keys), ciphertext.as_bytes()].concat())
}

fn with_table() -> Direct {
    let mut direct = Direct::start();
    direct.call(&format!("PUT {TABLE}"), &table_file(TABLE_BITS)).with(200);
    direct
}

#[test]
fn short_requests_pass_a_long_one_which_still_gets_its_answer() {
    let Sample { ciphertext, keys, results } = Sample::new(1, 1);
    for constant_time in [false, true] {
        let (mut direct, (request, files)) = (with_table(), long_search(24, constant_time));
        direct.call("PUT /v1/keys/k", &keys[0]).with(201);
        let (long, mut passed) = (direct.send(Some(ADMINISTRATOR), &request, &files), 0);
        assert_eq!(direct.metric("running_requests"), 1);
        while !direct.has_reply(long) {
            let start = direct.now();
            assert_eq!(direct.call("POST /v1/qf/decrypt?keys=k", &ciphertext).with(200)["results"], json!(results));
            assert!(direct.now() - start < Duration::from_millis(40), "{:?}", direct.now() - start);
            passed += 1;
        }
        let found = direct.reply(long).with(200)["results"].as_array().unwrap().clone();
        assert!(
            found.len() == 24
                && found.iter().all(|result| result.as_str().unwrap().parse() == Ok(1 << (2 * TABLE_BITS)))
        );
        assert!(passed > 4 && direct.metric("overruns_total") == 0, "{passed}");
    }
}

#[test]
fn a_credential_that_takes_all_it_can_leaves_another_its_share_and_ends_with_its_clients() {
    let (mut direct, Sample { ciphertext, keys, results }) = (with_table(), Sample::new(1, 1));
    direct.call("PUT /v1/sets/s?output=scores&quota=100", &keys[0]).with(201);
    let modest = grant(&mut direct, json!({ "operations": ["decrypt"], "sets": ["s"] }));
    let wait = |direct: &mut Direct| {
        let (client, mut starts) = (direct.send(Some(&modest), "POST /v1/qf/decrypt?set=s", &ciphertext), Vec::new());
        // Only work moves this clock, and a poll does at most one slice.
        while !direct.has_reply(client) {
            starts.push(direct.now());
            direct.poll();
        }
        assert_eq!(direct.reply(client).with(200)["results"], json!(results));
        starts.dedup();
        (starts.len() - 1, starts[starts.len() - 1] - starts[0])
    };
    assert_eq!(wait(&mut direct), (0, Duration::ZERO));

    let build = |direct: &mut Direct| direct.send(Some(ADMINISTRATOR), &format!("POST {TABLE}?bits=20"), b"");
    let clients = Vec::from_iter((0..3 * MAX_CONNECTIONS / 4).map(|_| build(&mut direct)));
    let extra = build(&mut direct);
    let refusal = direct.reply(extra);
    refusal.refused(503, "busy", "its share");
    assert_eq!(refusal.header("Retry-After"), Some("1"));
    for _ in 0..clients.len() + 8 {
        // Even on a new connection, it waits for one slice of theirs, and not for one of each.
        let (slices, time) = wait(&mut direct);
        assert!(slices <= 1 && time < Duration::from_millis(20), "{slices} slices in {time:?}");
    }

    clients.iter().for_each(|&client| direct.hang_up(client));
    while direct.poll() {}
    assert_eq!(direct.metric("running_requests"), 0);
    assert_eq!(direct.call("GET /v1/tables", b"").with(200)["tables"][0]["bits"], TABLE_BITS);
}

#[test]
fn pairings_and_the_loading_of_keys_are_sliced_and_sizes_come_first() {
    let mut direct = with_table();
    let master = MasterKey::generate_with(Curve::PAPER, 256, Bounds { x: 1, y: 1 }, &mut rng()).unwrap();
    let entries = (0..1 << 16).map(|index| (index >> 8, index & 255, (index * 40_503 % (1 << 30) + 1) as i32));
    let key = master.variable_time_key(&Function::sparse(256, entries).unwrap(), Some(1000)).unwrap();
    let [pairs, more] = [256, 1024].map(|count| oracle::random_pairs(Curve::PAPER, count, &mut rng()).unwrap());
    for (request, body) in
        [("PUT /v1/keys/k", key.as_bytes()), ("POST /v1/pairings", &pairs), ("POST /v1/pairings/check", &more)]
    {
        let (long, mut slices) = (direct.send(Some(ADMINISTRATOR), request, body), 0);
        while !direct.has_reply(long) {
            slices += direct.metric("running_requests");
        }
        assert!(direct.reply(long).status < 300 && slices > 0, "{request}");
    }

    let (jobs, files) = (direct.controls.jobs.get(), [key.as_bytes(), &Sample::new(1, 1).ciphertext].concat());
    direct.call(LONG, &files).refused(422, "wrong_dimension", "256");
    assert_eq!(direct.controls.jobs.get(), jobs);
}

#[test]
fn a_search_past_the_limit_is_refused_before_it_starts() {
    let (mut direct, (request, files)) = (with_table(), long_search(2, false));
    direct.call("PUT /v1/settings", &body(json!({ "search_steps": 20_000 }))).with(200);
    direct.call(&request, &files).refused(422, "search_too_long", "the limit is 20000");
    let (request, files) = long_search(1, false);
    direct.call(&request, &files).with(200);
}

fn a_long_search_answers_health_checks_and_stops_when_its_client_goes(engine: Engine) {
    let appliance = start(engine);
    let (target, (_, files)) = (Target::of(&appliance), long_search(1, false));
    let (_, key, ciphertext) = scotopic_protocol::file::split(&files).unwrap();
    let running = || metric(&target.call("GET /v1/metrics", b"").text(), "running_requests");
    target.call(&format!("PUT {TABLE}"), &table_file(TABLE_BITS)).with(200);
    target.call("PUT /v1/keys/k", key).with(201);
    // It takes seconds on the simulator, and many minutes on the RTL.
    let mut long = target.connect();
    long.send(&format!("POST /v1/qf/decrypt?keys={}", ["k"; 128].join(",")), ciphertext.len(), ciphertext);
    eventually(|| running() == 1);
    target.call("GET /v1/health", b"").with(200);
    drop(long);
    eventually(|| running() == 0);
}
