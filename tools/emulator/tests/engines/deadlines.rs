//! When constant-time replies leave if table probes are slow. The service runs over the simulator
//! on a clock of the test's own, so every time is exact.

use std::time::Duration;

use scotopic_testing::Direct;
use scotopic_testing::direct::ADMINISTRATOR;
use serde_json::Value;

use crate::constant_time::{Authority, diagonal};
use crate::rig::TABLE;

#[derive(Debug, PartialEq)]
struct Outcome {
    reply: Value,
    release: Duration,
    /// The part of that which was not work.
    waited: Duration,
    /// Of a second client, whose request has come before the first's is run.
    other_wait: Duration,
    overruns: u64,
}

fn decrypt(delay_per_probe: Duration, constant_time: bool) -> Outcome {
    let authority = Authority::new();
    let key = authority.key(&diagonal([1, 0]), constant_time);
    let mut direct = Direct::start();
    direct.call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    direct.call("PUT /v1/keys/k", &key).with(201);
    direct.controls.delay_per_probe.set(delay_per_probe);
    let (start, idle) = (direct.now(), direct.controls.idle.get());
    let first = direct.send(Some(ADMINISTRATOR), "POST /v1/qf/decrypt?keys=k", &authority.ciphertext(4321));
    let second = direct.send(Some(ADMINISTRATOR), "PUT /v1/keys/other", &key);
    let (reply, release) = (direct.reply(first).with(200), direct.now() - start);
    assert!(!direct.has_reply(second));
    let waited = direct.controls.idle.get() - idle;
    assert_eq!(reply["results"][0].as_str().unwrap().parse(), Ok(4321));
    direct.reply(second).with(201);
    Outcome { reply, release, waited, other_wait: direct.now() - start, overruns: direct.metric("overruns_total") }
}

/// The delay for each probe that makes up this share of a reply's wait. The test's clock does not see cache lines.
fn share_of_wait(outcome: &Outcome, share: f64) -> Duration {
    let probes = outcome.reply["stats"]["table_probes"].as_f64().unwrap();
    outcome.waited.mul_f64(share / probes)
}

#[test]
fn slow_probes_move_neither_the_release_nor_another_clients_wait() {
    let prompt = decrypt(Duration::ZERO, true);
    assert!(prompt.other_wait > prompt.release && prompt.overruns == 0);
    for share in [0.01, 0.5, 0.99] {
        assert_eq!(decrypt(share_of_wait(&prompt, share), true), prompt);
    }

    let (variable, slowed) = (decrypt(Duration::ZERO, false), decrypt(share_of_wait(&prompt, 0.01), false));
    assert!(slowed.release > variable.release && slowed.other_wait > variable.other_wait);
}

#[test]
fn an_overrun_is_counted_and_waits_for_the_next_multiple() {
    let prompt = decrypt(Duration::ZERO, true);
    let deadline = Duration::from_nanos((prompt.reply["hold"]["deadline_ms"].as_f64().unwrap() * 1e6).round() as u64);
    for share in [1.01, 1.5] {
        let late = decrypt(share_of_wait(&prompt, share), true);
        assert_eq!((late.release, late.overruns, &late.reply), (prompt.release + deadline, 1, &prompt.reply));
    }
}
