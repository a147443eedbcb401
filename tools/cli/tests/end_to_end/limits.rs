//! The largest body on every connection, beside the largest table.

use std::sync::Barrier;
use std::thread;

use scotopic_client::Key;
use scotopic_http::MAX_CONNECTIONS;
use scotopic_protocol::limits::MAX_BODY_BYTES;
use scotopic_schemes::Curve;
use scotopic_testing::{Target, Wire};

use crate::authority::with_results;

/// What one credential may have under way.
pub const CONNECTIONS: usize = MAX_CONNECTIONS * 3 / 4;

pub fn admitted(target: &Target) -> Wire {
    let mut wire = target.connect();
    wire.call("GET /v1/keys", b"").with(200);
    wire
}

/// A credential's connections send the largest body, while one decrypts and one is left for the rig.
pub fn fill_every_connection(target: &Target) {
    let (keys, ciphertext) = with_results(Curve::PAPER, &[-(1 << 33)], 1 << 34);
    let (client, body, barrier) = (target.client(), vec![0; MAX_BODY_BYTES], Barrier::new(CONNECTIONS - 1));
    let decrypt = || client.decrypt(&[Key::File(&keys[0])], &ciphertext).map(|reply| reply.results);
    let send = |mut wire: Wire| {
        let started = wire.write(&wire.request("POST /v1/pairings", body.len(), &body[..1 << 16]));
        barrier.wait();
        let sent = started.and_then(|()| wire.write(&body[1 << 16..]));
        sent.and_then(|()| wire.try_reply()).unwrap()
    };
    assert_eq!(decrypt().unwrap(), [-(1 << 33)]);
    // All the handshakes come first, since a body that waited for them would count as stalled.
    let wires: Vec<_> = (2..CONNECTIONS).map(|_| admitted(target)).collect();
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
    assert!(
        read.len() >= scotopic_protocol::DEFAULT_CHIP.limits.requests / MAX_BODY_BYTES * 3 / 4
            && !turned_away.is_empty(),
        "{}",
        read.len()
    );
    assert_eq!(scotopic_testing::metric(&client.metrics().unwrap(), "request_bytes"), 0);
}
