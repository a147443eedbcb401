//! Many clients with valid and invalid requests, some slow and some cut off.

use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_emulator::{Disturbance, Engine};
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::{Answer, Sample, Target, Wire, metric, rng};
use serde_json::{Value, json};

use crate::access::{body, token};
use crate::constant_time::{Authority, BOUND, diagonal};
use crate::host::{AS_HOST, Host};
use crate::lifetime::eventually;
use crate::rig::{TABLE, start};
use crate::sets::three_keys;

const CLIENTS: usize = 16;
/// Less than one small allocation for every 25 requests of the longer run.
const MOST_GROWTH_BYTES: u64 = 8 << 10;

struct Case {
    token: Option<String>,
    request: String,
    body: Vec<u8>,
    /// A JSON pointer into the reply, and the values that may stand there.
    expected: (&'static str, Vec<Value>),
}

/// Stores what the cases need, and returns them.
fn prepare(target: &Target) -> Vec<Case> {
    let (authority, client, admin) = (Authority::new(), Some(token(1)), target.token().map(String::from));
    let key = |weight, constant_time| authority.key(&diagonal([weight, 0]), constant_time);
    target.call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    target.call("PUT /v1/keys/k", &key(1, false)).with(201);
    target.call("PUT /v1/keys/other", &key(1, false)).with(201);
    target.call("PUT /v1/sets/s?output=label&quota=100000", &three_keys(&authority)).with(201);
    let grants = json!({ "operations": ["decrypt", "own_keys", "pairings"], "keys": ["k"], "sets": ["s"] });
    target
        .call("PUT /v1/credentials/c", &body(json!({ "role": "client", "grants": grants, "token": client })))
        .with(201);

    let pairs = oracle::random_pairs(Curve::PAPER, 1, &mut rng()).unwrap();
    let element: String = oracle::pairings(&pairs).unwrap()[0].iter().map(|byte| format!("{byte:02x}")).collect();
    let (text, none, code) = (|result| authority.ciphertext(result), Vec::new, "/error/code");
    let mut bad_point = text(1);
    *bad_point.last_mut().unwrap() ^= 1;
    let decrypt = |query| format!("POST /v1/qf/decrypt?{query}");
    let cases = [
        (&client, decrypt("keys=k"), text(4321), "/results/0", json!(["4321"])),
        (&client, decrypt("keys=k"), text(-17), "/results/0", json!(["-17"])),
        (&client, decrypt("keys=-"), [key(-3, false), text(111)].concat(), "/results/0", json!(["-333"])),
        (&client, decrypt("keys=-"), [key(2, true), text(99)].concat(), "/results/0", json!(["+00000000000000198"])),
        (&client, decrypt("set=s"), text(-5), "/label", json!([2])),
        (&client, "POST /v1/pairings".into(), pairs, "/results/0", json!([element])),
        (&client, "GET /v1/keys".into(), none(), "/keys/0/name", json!(["k"])),
        (&None, "GET /v1/health".into(), none(), "/state", json!(["operational"])),
        (&admin, "PUT /v1/keys/other".into(), key(2, false), "/key/name", json!(["other"])),
        (&client, decrypt("keys=k"), text(BOUND + 1), code, json!(["no_result"])),
        (&client, decrypt("keys=k"), bad_point.clone(), code, json!(["bad_point"])),
        (&client, decrypt("set=s"), bad_point, code, json!(["no_label"])),
        (&client, decrypt("keys=k"), text(1)[..300].into(), code, json!(["malformed"])),
        (&client, decrypt("keys=k"), Sample::new(1, 0).ciphertext, code, json!(["wrong_dimension"])),
        (&client, decrypt("keys=other"), text(1), code, json!(["forbidden"])),
        (&client, "DELETE /v1/keys/k".into(), none(), code, json!(["forbidden"])),
        (&client, "GET /v1/nothing".into(), none(), code, json!(["unknown_route"])),
        (&client, "GET /v1/keys".into(), vec![0; 70_000], code, json!(["body_too_large"])),
        (&client, "NOT HTTP AT ALL".into(), none(), code, json!(["malformed_request"])),
        (&Some(token(2)), decrypt("keys=k"), text(1), code, json!(["unauthorized", "too_many_attempts"])),
    ];
    let case = |(token, request, body, pointer, values): (&Option<String>, _, _, _, Value)| Case {
        token: token.clone(),
        request,
        body,
        expected: (pointer, values.as_array().unwrap().clone()),
    };
    cases.map(case).into()
}

fn check(case: &Case, answer: &Answer) {
    let reply = answer.json();
    let is_right = reply.pointer(case.expected.0).is_some_and(|found| case.expected.1.contains(found));
    assert!(is_right, "{} gave {reply}", case.request);
}

/// Sends a case, in one of several manners. Returns the connection if it can be used again.
fn exchange(target: &Target, case: &Case, kept: Option<Wire>, rng: &mut ChaCha8Rng) -> Option<Wire> {
    // Others that come and go beside it, which do not count as requests.
    let mut quitter = (rng.gen_range(0..8) == 0).then(|| target.with_token(case.token.as_deref()).connect());
    if let Some(quitter) = &mut quitter {
        let bytes = quitter.request(&case.request, case.body.len(), &case.body);
        let cut = if rng.r#gen() { bytes.len() } else { rng.gen_range(1..bytes.len()) };
        quitter.write(&bytes[..cut]).unwrap();
    } else if rng.gen_range(0..32) == 0 {
        let noise: [u8; 32] = rng.r#gen();
        TcpStream::connect(target.address).unwrap().write_all(&[&[22, 3, 1][..], &noise].concat()).unwrap();
    }
    drop(quitter);

    let mut wire = kept.unwrap_or_else(|| target.connect());
    wire.token.clone_from(&case.token);
    let answer = match rng.gen_range(0..8) {
        0 => wire.call_in_segments(&case.request, &case.body, 20 + case.body.len() / 20),
        _ => wire.call(&case.request, &case.body),
    };
    check(case, &answer);
    (answer.header("Connection").is_none() && rng.gen_range(0..10) != 0).then_some(wire)
}

fn run(target: &Target, cases: &[Case], requests: usize, seed: u64) {
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        for client in 0..CLIENTS as u64 {
            let (next, mut rng, mut wire) = (&next, ChaCha8Rng::seed_from_u64(seed << 8 | client), None);
            scope.spawn(move || {
                while let Some(index) = Some(next.fetch_add(1, Relaxed)).filter(|&index| index < requests) {
                    wire = exchange(target, &cases[index * 7 % cases.len()], wire.take(), &mut rng);
                }
            });
        }
    });
}

/// The metrics once every client has gone, and with the audit log, which is meant to grow, trimmed.
fn at_rest(target: &Target) -> String {
    let metrics = || target.call("GET /v1/metrics", b"").text();
    eventually(|| metric(&metrics(), "connections") <= 1);
    let client = target.client();
    client.trim_audit(client.audit(0).unwrap().last().unwrap().sequence).unwrap();
    drop(client);
    thread::sleep(Duration::from_secs(1));
    let page = metrics();
    for series in ["running_requests", "request_bytes", "overruns_total", "fabric_resets_total"] {
        assert_eq!(metric(&page, series), 0, "{series}");
    }
    thread::sleep(Duration::from_millis(200));
    page
}

/// The host's own TCP carries this engine's packets, so none can be lost.
fn on_the_model_engine(requests: usize) {
    let mut host = Host::start(&[(AS_HOST, "model")]);
    let target = host.target();
    let cases = prepare(&target);
    let [before, after] = [400, requests].map(|requests| {
        run(&target, &cases, requests, requests as u64);
        assert!(metric(&at_rest(&target), "requests_total") >= requests as u64 * 9 / 10);
        host.heap_bytes()
    });
    println!("the heap went from {before} to {after} bytes");
    assert!(after < before + MOST_GROWTH_BYTES);
}

#[test]
fn a_thousand_requests_on_the_model_engine() {
    on_the_model_engine(1000);
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_ten_thousand_requests_on_the_model_engine() {
    on_the_model_engine(10_000);
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_two_hundred_requests_on_the_rtl_engine_with_lost_packets() {
    let appliance = start(Engine::Rtl);
    let (target, done, outages) = (Target::of(&appliance), AtomicBool::new(false), AtomicUsize::new(0));
    let cases = prepare(&target);
    run(&target, &cases, cases.len(), 0);
    let before = metric(&at_rest(&target), "heap_bytes");
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                for (disturbance, milliseconds) in [(Disturbance::CutLink, 200), (Disturbance::RestoreLink, 1700)] {
                    appliance.disturb(disturbance).unwrap();
                    thread::sleep(Duration::from_millis(milliseconds));
                }
                outages.fetch_add(1, Relaxed);
            }
        });
        let outcome = scope.spawn(|| run(&target, &cases, 200, 1)).join();
        done.store(true, Relaxed);
        outcome.unwrap();
    });
    let after = metric(&at_rest(&target), "heap_bytes");
    println!("the heap went from {before} to {after} bytes, over {outages:?} outages");
    assert!(after < before + MOST_GROWTH_BYTES);
}

/// Shows that the outages above lose packets.
#[test]
#[ignore = "needs make build"]
fn a_request_that_is_lost_is_answered_when_the_link_returns() {
    let appliance = start(Engine::Rtl);
    let mut wire = Target::of(&appliance).connect();
    wire.call("GET /v1/health", b"").with(200);
    appliance.disturb(Disturbance::CutLink).unwrap();
    thread::sleep(Duration::from_millis(500));
    wire.send("GET /v1/health", 0, b"");
    wire.tcp().set_read_timeout(Some(Duration::from_secs(1))).unwrap();
    assert!(wire.tcp().peek(&mut [0]).is_err());
    appliance.disturb(Disturbance::RestoreLink).unwrap();
    wire.tcp().set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    wire.reply().with(200);
}
