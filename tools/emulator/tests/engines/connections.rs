//! Clients that are many, slow or cut off, over real sockets.

use std::net::Shutdown;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use scotopic_emulator::Engine;
use scotopic_http::{MAX_SOCKETS, MAX_STRANGERS, STALL_TIMEOUT};
use scotopic_testing::{Sample, Target, table_file};

use crate::rig::{TABLE, curl, start};

on_both_engines!(
    a_stalled_client_times_out_and_blocks_nobody,
    an_upload_that_is_cut_off_gives_up_its_turn,
    a_crowd_of_strangers_is_answered_and_few_stay,
    sockets_are_used_again,
    long_replies_wait_for_their_reader,
);

fn a_stalled_client_times_out_and_blocks_nobody(engine: Engine) {
    let appliance = start(engine);
    let (mut stalled, begun) = (Target::of(&appliance).connect(), Instant::now());
    stalled.send("POST /v1/pairings", 100, b"SCOTOPIC");
    curl(&appliance, "GET /v1/health", b"").with(200);
    assert!(begun.elapsed() < STALL_TIMEOUT);
    stalled.reply().refused(408, "timeout", "stalled after 8 of 100 bytes");
    assert!(begun.elapsed() > STALL_TIMEOUT * 9 / 10, "the appliance's idle clock must follow the host's");
    assert!(stalled.is_closed());
}

fn an_upload_that_is_cut_off_gives_up_its_turn(engine: Engine) {
    let (appliance, file, request) = (start(engine), table_file(8), format!("PUT {TABLE}"));
    let mut first = Target::of(&appliance).connect();
    first.send(&request, file.len(), &file[..1000]);
    curl(&appliance, "GET /v1/health", b"").with(200);
    curl(&appliance, &request, &file).refused(503, "busy", "another upload");
    first.tcp().shutdown(Shutdown::Write).unwrap();
    first.reply().refused(400, "truncated_request", "truncated: it ended after 1000 of");
    curl(&appliance, &request, &file).with(200);
}

fn a_crowd_of_strangers_is_answered_and_few_stay(engine: Engine) {
    let appliance = start(engine);
    let target = Target::of(&appliance).with_token(None);
    // QEMU's backlog holds one, and the host backs off for minutes if many knock at once.
    let target = Mutex::new(target);
    let ask = || {
        let mut client = target.lock().unwrap().connect();
        (client.call("GET /v1/health", b""), client)
    };
    let answers = thread::scope(|scope| [(); 100].map(|()| scope.spawn(ask)).map(|thread| thread.join().unwrap()));
    assert!(answers.iter().all(|(answer, _)| answer.status == 200));
    assert_eq!(answers.iter().filter(|(answer, _)| answer.header("Connection").is_none()).count(), MAX_STRANGERS);
}

/// Whether the appliance closes first, the client does, or the client resets.
fn sockets_are_used_again(engine: Engine) {
    let appliance = start(engine);
    for _ in 0..MAX_SOCKETS {
        let mut refused = Target::of(&appliance).connect();
        assert!(refused.call("GET /v1/health", b"unwanted").status == 413 && refused.is_closed());
        assert_eq!(Target::of(&appliance).connect().call("GET /v1/health", b"").status, 200);
        let mut impatient = Target::of(&appliance).connect();
        impatient.send("GET /v1/health", 0, b"");
        impatient.tcp().peek(&mut [0]).unwrap();
    }
}

fn long_replies_wait_for_their_reader(engine: Engine) {
    // Together, these replies are more than the sockets' buffers hold.
    const REQUESTS: usize = 1000;
    let (appliance, Sample { keys, .. }) = (start(engine), Sample::new(1, 1));
    let mut client = Target::of(&appliance).connect();
    for name in 0..40 {
        assert_eq!(client.call(&format!("PUT /v1/keys/{name:064}"), &keys[0]).status, 201);
    }
    let expected = client.call("GET /v1/keys", b"");
    (0..REQUESTS).for_each(|_| client.send("GET /v1/keys", 0, b""));
    curl(&appliance, "GET /v1/health", b"").with(200);
    assert!((0..REQUESTS).all(|_| client.reply() == expected));
}
