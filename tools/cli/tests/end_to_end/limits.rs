//! The largest body on every connection, beside the largest table.

use std::sync::Barrier;
use std::thread;

use scotopic_appliance::http::MAX_CONNECTIONS;
use scotopic_appliance::service::{MAX_BODY_BYTES, MAX_REQUEST_BYTES};
use scotopic_client::Key;
use scotopic_schemes::Curve;
use scotopic_testing::Target;

use crate::authority::with_results;

/// Every connection but one sends the largest body, while that one decrypts.
pub fn fill_every_connection(target: &Target) {
    let (keys, ciphertext) = with_results(Curve::default(), &[-(1 << 33)], 1 << 34);
    let (client, body, barrier) = (target.client(), vec![0; MAX_BODY_BYTES], Barrier::new(MAX_CONNECTIONS));
    let decrypt = || client.decrypt(&[Key::File(&keys[0])], &ciphertext).map(|reply| reply.results);
    let send = |mut wire: scotopic_testing::Wire| {
        let started = wire.write(&wire.request("POST /v1/pairings", body.len(), &body[..1 << 16]));
        barrier.wait();
        let sent = started.and_then(|()| wire.write(&body[1 << 16..]));
        sent.and_then(|()| wire.try_reply()).unwrap()
    };
    assert_eq!(decrypt().unwrap(), [-(1 << 33)]);
    // All the handshakes come first, since a body that waited for them would count as stalled.
    let greeted = |mut wire: scotopic_testing::Wire| {
        assert_eq!(wire.call("GET /v1/health", b"").status, 200);
        wire
    };
    let wires: Vec<_> = (1..MAX_CONNECTIONS).map(|_| greeted(target.connect())).collect();
    let answers: Vec<_> = thread::scope(|scope| {
        let senders: Vec<_> = wires.into_iter().map(|wire| scope.spawn(|| send(wire))).collect();
        barrier.wait();
        assert_eq!(decrypt().unwrap(), [-(1 << 33)]);
        senders.into_iter().map(|sender| sender.join().unwrap()).collect()
    });
    let (read, turned_away): (Vec<_>, Vec<_>) = answers.iter().partition(|answer| answer.status != 503);
    read.iter().for_each(|answer| answer.refused(400, "malformed", "not a Scotopic binary file"));
    turned_away.iter().for_each(|answer| answer.refused(503, "busy", "no memory is free"));
    assert!(turned_away.iter().all(|answer| answer.header("Retry-After").is_some()));
    // A head that the network delays may find the memory of a body that has ended.
    assert!(read.len() >= MAX_REQUEST_BYTES / MAX_BODY_BYTES && !turned_away.is_empty(), "{}", read.len());
    assert_eq!(scotopic_testing::metric(&client.metrics().unwrap(), "request_bytes"), 0);
}
