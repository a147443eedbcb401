//! What one credential and a crowd of strangers can cost another's `secure` request, on the rtl engine's clock.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use scotopic_emulator::{Appliance, Engine, Options};
use scotopic_protocol::limits::MAX_BODY_BYTES;
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::{Target, Wire, metric, rng, table_file};
use serde_json::json;

use crate::authority::with_results;
use crate::rig::{Folder, eventually};

fn client(administrator: &Target, name: &str, grants: serde_json::Value) -> Target {
    let body = json!({ "role": "client", "grants": grants }).to_string();
    let reply = administrator.call(&format!("PUT /v1/credentials/{name}"), body.as_bytes()).with(201);
    administrator.with_token(reply["token"].as_str())
}

fn milliseconds(wire: &mut Wire, ciphertext: &[u8]) -> f64 {
    wire.call("POST /v1/qf/decrypt?set=digits", ciphertext).with(200);
    wire.call("GET /v1/timing", b"").with(200)["request_ms"].as_f64().unwrap()
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_a_greedy_credential_and_strangers_at_most_triple_a_request() {
    let folder = Folder::new();
    folder.run("model keygen digits --public-key public --keys keys").ok();
    folder.write("image.csv", ["0", "255"].repeat(392).join(","));
    folder.run("encrypt --public-key public image.csv -o image.ct").ok();
    let batch = folder.read("image.ct");
    let ciphertext = &batch[..];

    let appliance = Appliance::start(Options { engine: Engine::Rtl, ..Options::default() }).unwrap();
    let administrator = &Target::of(&appliance);
    administrator.call("PUT /v1/sets/digits?output=label&quota=100", &folder.read("keys")).with(201);
    administrator.call("PUT /v1/tables/bn254-beuchat", &table_file(14)).with(200);
    let greedy = &client(administrator, "greedy", json!({ "operations": ["decrypt", "own_keys", "pairings"] }));
    let modest =
        &mut client(administrator, "modest", json!({ "operations": ["decrypt"], "sets": ["digits"] })).connect();
    let alone = [(); 2].map(|()| milliseconds(modest, ciphertext))[1];
    let count = |name| metric(&administrator.call("GET /v1/metrics", b"").text(), name);

    let (keys, far) = with_results(Curve::PAPER, &[1 << 33], 1 << 33);
    let search = [&keys[0][..], &far].concat();
    let pairs = oracle::random_pairs(Curve::DEFAULT, 1024, &mut rng()).unwrap();
    for (request, body) in [("POST /v1/qf/decrypt?keys=-&constant_time=true", &search), ("POST /v1/pairings", &pairs)] {
        let start = |request, length, body| {
            let mut wire = greedy.connect();
            wire.send(request, length, body);
            wire
        };
        // All the handshakes would be slow beside the long requests, so the uploads come first.
        let mut held = Vec::from_iter((0..23).map(|_| start("POST /v1/pairings", MAX_BODY_BYTES, &[0; 1000])));
        let mut long = Vec::from_iter((0..26).map(|_| start(request, body.len(), &body[..body.len() - 1])));
        long.pop().unwrap().reply().refused(503, "busy", "its share");
        long.iter_mut().for_each(|wire| wire.write(&body[body.len() - 1..]).unwrap());
        held.extend(long);

        let done = AtomicBool::new(false);
        let times = thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    while !done.load(Relaxed) {
                        administrator.with_token(None).call("GET /v1/health", b"").with(200);
                    }
                });
            }
            let times = scope.spawn(|| [(); 4].map(|()| milliseconds(modest, ciphertext))).join();
            done.store(true, Relaxed);
            times.unwrap()
        });
        println!("{request}: {times:.2?} ms, and {alone:.2} alone");
        assert!(count("running_requests") > 0 && times.iter().all(|&time| time <= 3.0 * alone));
        drop(held);
        eventually("they end", || count("running_requests") == 0);
    }
}
