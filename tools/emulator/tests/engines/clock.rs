//! The rtl engine's one clock, against times that follow from its prices.

use scotopic_emulator::{Appliance, Engine, Options};
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::{Sample, Target, Wire, metric, rng, table_file};

use crate::rig::{TABLE, options, start};

const ROUND_TRIP_MS: f64 = 0.1;

/// A full frame takes 1,538 bytes of the wire, and has 1,460 of data.
fn wire_ms(bytes: usize) -> f64 {
    bytes as f64 * 1538.0 / 1460.0 * 8e-6
}

fn request_ms(wire: &mut Wire) -> f64 {
    wire.call("GET /v1/timing", b"").with(200)["request_ms"].as_f64().unwrap()
}

#[track_caller]
fn assert_within(ms: f64, least: f64, slack: f64) {
    assert!((least..least + slack).contains(&ms), "{ms} ms, where the least is {least}");
}

#[test]
#[ignore = "needs make build"]
fn a_request_takes_its_wire_its_work_and_its_writes_but_none_of_the_hosts_time() {
    let appliance = start(Engine::Rtl);
    let mut wire = Target::of(&appliance).connect();
    assert!(wire.call("GET /v1/timing", b"").with(200)["request_ms"].is_null());
    wire.call("GET /v1/health", b"").with(200);
    assert_within(request_ms(&mut wire), ROUND_TRIP_MS, 0.1);

    // It is refused only once it has all come.
    let junk = vec![0; 500_000];
    for segment in [junk.len(), 16_000] {
        wire.call_in_segments("POST /v1/pairings", &junk, segment).with(400);
        assert_within(request_ms(&mut wire), ROUND_TRIP_MS + wire_ms(junk.len()), 0.3);
    }

    let pairs = oracle::random_pairs(Curve::PAPER, 4, &mut rng()).unwrap();
    let work = wire.call("POST /v1/pairings", &pairs).with(200)["stats"]["device_ms"].as_f64().unwrap();
    assert_within(request_ms(&mut wire), ROUND_TRIP_MS + work, 0.25);

    // Its entry in the audit log is a record and both copies of the root.
    let table = table_file(8);
    let work = wire.call(&format!("PUT {TABLE}"), &table).with(200)["stats"]["device_ms"].as_f64().unwrap();
    assert_within(request_ms(&mut wire), ROUND_TRIP_MS + work + 3.0, 0.9);
}

#[test]
#[ignore = "needs make build"]
fn requests_and_their_deadlines_follow_the_fabrics_clock() {
    let Sample { ciphertext, keys, .. } = Sample::new(1, 1);
    let [slow, fast] = [100, 333].map(|megahertz| {
        let appliance = Appliance::start(Options { megahertz: Some(megahertz), ..options(Engine::Rtl) }).unwrap();
        let mut wire = Target::of(&appliance).connect();
        wire.call("PUT /v1/keys/k", &keys[0]).with(201);
        let reply = wire.call("POST /v1/qf/decrypt?keys=k&constant_time=true", &ciphertext).with(200);
        let fabric_ms = reply["stats"]["fabric_cycles"].as_f64().unwrap() / f64::from(megahertz) / 1e3;
        assert_within(request_ms(&mut wire), ROUND_TRIP_MS + fabric_ms, 0.5);
        assert_eq!(metric(&wire.call("GET /v1/metrics", b"").text(), "overruns_total"), 0);
        reply["hold"]["deadline_ms"].as_f64().unwrap()
    });
    assert!(slow > 1.2 * fast, "{slow} ms against {fast}");
}
