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
use crate::limits::{CONNECTIONS, admitted};
use crate::rig::{Folder, eventually};

/// With the long requests' bodies, these fill a credential's share of the memory.
const UPLOADS: usize = 23;

fn client(administrator: &Target, name: &str, grants: serde_json::Value) -> Target {
    let body = json!({ "role": "client", "grants": grants }).to_string();
    let reply = administrator.call(&format!("PUT /v1/credentials/{name}"), body.as_bytes()).with(201);
    administrator.with_token(reply["token"].as_str())
}

fn milliseconds(wire: &mut Wire, ciphertext: &[u8]) -> f64 {
    wire.call("POST /v1/qf/decrypt?set=digits", ciphertext).with(200);
    let timing = wire.call("GET /v1/timing", b"").with(200);
    println!("{timing}");
    timing["request_ms"].as_f64().unwrap()
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_a_greedy_credential_and_strangers_at_most_triple_a_request() {
    let folder = Folder::new();
    folder.run("model keygen digits --public-key public --keys keys").ok();
    folder.write("image.csv", ["0", "255"].repeat(392).join(","));
    folder.run("encrypt --public-key public image.csv -o image.ct").ok();
    let ciphertext = &folder.read("image.ct");

    let appliance = Appliance::start(Options { engine: Engine::Rtl, ..Options::default() }).unwrap();
    let administrator = &Target::of(&appliance);
    administrator.call("PUT /v1/sets/digits?output=label&quota=100", &folder.read("keys")).with(201);
    administrator.call("PUT /v1/tables/bn254-beuchat", &table_file(18)).with(200);
    let greedy = &client(administrator, "greedy", json!({ "operations": ["decrypt", "own_keys", "pairings"] }));
    let modest =
        &mut client(administrator, "modest", json!({ "operations": ["decrypt"], "sets": ["digits"] })).connect();
    let count = |name| metric(&administrator.call("GET /v1/metrics", b"").text(), name);

    let (keys, far) = with_results(Curve::PAPER, &[1 << 36], 1 << 36);
    let search = [&keys[0][..], &far].concat();
    let pairs = oracle::random_pairs(Curve::DEFAULT, 1024, &mut rng()).unwrap();
    let alone = [(); 2].map(|()| milliseconds(modest, ciphertext)).into_iter().fold(f64::INFINITY, f64::min);
    println!("{alone:.2} ms alone");
    for (request, body) in [("POST /v1/qf/decrypt?keys=-&constant_time=true", &search), ("POST /v1/pairings", &pairs)] {
        eventually("the last ones end", || count("running_requests") == 0);
        // Most handshakes come first, since a body that waited for them would count as stalled.
        let mut held = Vec::from_iter((2..CONNECTIONS).map(|_| admitted(greedy)));
        let start = |wire: &mut Wire| wire.send(request, body.len(), &body[..body.len() - 1]);
        held[..UPLOADS].iter_mut().for_each(|wire| wire.send("POST /v1/pairings", MAX_BODY_BYTES, &[0; 1000]));
        held[UPLOADS..].iter_mut().for_each(start);
        while greedy.call("GET /v1/keys", b"").status != 503 {
            assert!(held.len() < CONNECTIONS + 2, "its share is never spent");
            held.push(greedy.connect());
            held.last_mut().into_iter().for_each(start);
        }
        held[UPLOADS..].iter_mut().for_each(|wire| wire.write(&body[body.len() - 1..]).unwrap());

        let done = AtomicBool::new(false);
        let times = thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    while !done.load(Relaxed) {
                        // Their share of the simulated time can take the host many minutes.
                        let mut wire = administrator.with_token(None).connect();
                        wire.tcp().set_read_timeout(None).unwrap();
                        wire.call("GET /v1/health", b"").with(200);
                    }
                });
            }
            let times = scope.spawn(|| [(); 3].map(|()| milliseconds(modest, ciphertext))).join();
            done.store(true, Relaxed);
            times.unwrap()
        });
        println!("{request}: {times:.2?} ms");
        assert!(count("running_requests") > 0 && count("overruns_total") == 0);
        assert!(times.iter().all(|&time| time <= 3.0 * alone));
    }
}
