mod rig;

use alloc::borrow::ToOwned;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use rig::*;

use super::*;
use crate::server::STREAMS;

const MOMENT: Duration = Duration::from_millis(1);
const HALF_A_BODY: &str = "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 10\r\n\r\nabcde";

#[track_caller]
fn assert_refusal(reply: &str, status: u16, text: &str) {
    assert!(reply.starts_with(&format!("HTTP/1.1 {status} ")) && reply.contains(text), "{reply}");
}

fn chunked(body: &str) -> String {
    format!("POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: Chunked\r\n\r\n{body}")
}

#[test]
fn a_body_in_chunks_is_the_same_however_it_is_cut() {
    let long = "x".repeat(32_765);
    let cases = [
        (chunked("0\r\n\r\n"), "".to_owned()),
        (chunked("2;name=value\r\nab\r\n00A\r\n0123456789\r\n0\r\nTrailer: t\r\n\r\n"), "ab0123456789".into()),
        (chunked(&format!("3\r\nabc\r\n7ffd\r\n{long}\r\n0\r\n\r\n")), format!("abc{long}")),
        (chunked(&format!("7ffd\r\n{long}\r\n7ffd\r\n{long}\r\n0\r\n\r\n")), long.repeat(2)),
    ];
    let (requests, replies): (String, String) = cases.into_iter().map(|(request, body)| (request, echo(&body))).unzip();
    for segment in [1, 2, 3, 7, 1460, usize::MAX] {
        let mut rig = Rig::new();
        rig.wires.segment = segment;
        let client = rig.connect(&requests);
        assert!(rig.read(client) == replies, "{segment}");
    }
}

#[test]
fn a_target_may_be_a_whole_url() {
    let mut rig = Rig::new();
    let client = rig.connect(post("HTTPS://host:443/?prefix=a://", "b") + &post("http://[::1]/empty", ""));
    assert_eq!(rig.read(client), echo("a://b") + "HTTP/1.1 204 No Content\r\n\r\n");
}

#[test]
fn pipelined_requests_are_answered_in_order_however_they_are_cut() {
    let requests =
        [post("/", "one"), post("/?prefix=%74w", "o"), "GET / HTTP/1.1\r\nHost: h\r\n\r\n".into(), post("/", "four")];
    for segment in 1..200 {
        let mut rig = Rig::new();
        rig.wires.segment = segment;
        let client = rig.connect(requests.concat());
        assert_eq!(rig.read(client), ["one", "two", "", "four"].map(echo).concat());
        assert!(!rig.wires.clients[client].shut_down);
    }
}

#[test]
fn a_client_that_expects_100_continue_gets_it_or_a_refusal() {
    let head = |path| format!("PUT {path} HTTP/1.1\r\nHost: h\r\nExpect: 100-Continue\r\nContent-Length: 2\r\n\r\n");
    let mut rig = Rig::new();
    let client = rig.connect(head("/"));
    assert_eq!(rig.read(client), "HTTP/1.1 100 Continue\r\n\r\n");
    rig.send(client, "hi");
    assert_eq!(rig.read(client), echo("hi"));
    rig.send(client, head("/early"));
    assert_refusal(&rig.read(client), 405, "Allow: PUT\r\nConnection: close\r\n");
}

#[test]
fn head_and_204_replies_have_no_body() {
    let mut rig = Rig::new();
    let client = rig.connect("HEAD / HTTP/1.1\r\nHost: h\r\n\r\nDELETE /empty HTTP/1.1\r\nHost: h\r\n\r\n");
    assert_eq!(rig.read(client), echo("").replace("\"\"\n", "HTTP/1.1 204 No Content\r\n\r\n"));
}

#[test]
fn http_1_0_and_connection_close_end_the_connection() {
    for request in ["GET / HTTP/1.0\r\n\r\n", "GET / HTTP/1.1\r\nHost: h\r\nConnection: TE, Close\r\n\r\n"] {
        let mut rig = Rig::new();
        let client = rig.connect(request.repeat(2));
        assert_eq!(rig.read(client), echo("").replace("\r\n\r\n", "\r\nConnection: close\r\n\r\n"));
        assert!(rig.wires.clients[client].shut_down);
    }
}

#[test]
fn a_refusal_of_a_whole_request_keeps_the_connection() {
    let mut rig = Rig::new();
    let client = rig.connect("");
    for (request, status, text) in [
        (post("/late", "x"), 422, r#"{"error":{"code":"late","message":"a \"quoted\"\nline"}}"#),
        (post("/early", ""), 405, "wrong_method"),
        (post("/", "!"), 400, "shout"),
        (post("/?prefixx=a", ""), 400, r#"\"prefixx\" is unknown"#),
        (post("/?prefix=a&prefix=b", ""), 400, "given twice"),
        (post("/?prefix=%4", ""), 400, "percent escape"),
        (post("/?prefix=%ff", ""), 400, "percent escape"),
    ] {
        rig.send(client, request);
        assert_refusal(&rig.read(client), status, text);
        rig.send(client, post("/", "next"));
        assert_eq!(rig.read(client), echo("next"));
    }
}

#[test]
fn a_refusal_within_a_request_ends_the_connection() {
    let with = |headers: &str| format!("POST / HTTP/1.1\r\nHost: h\r\n{headers}\r\n");
    for (request, status, text) in [
        ("\x16\x03\x01\x02".into(), 400, "not HTTP/1.1"),
        ("GET / HTTP/2.0\r\n\r\n".into(), 400, "version"),
        ("GET / HTTP/1.1\r\n\r\n".into(), 400, "one Host"),
        (with("Host: other\r\n"), 400, "one Host"),
        (with("Transfer-Encoding: chunked\r\nContent-Length: 0\r\n"), 400, "no Content-Length"),
        ("POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n".into(), 400, "needs HTTP/1.1"),
        (with("Transfer-Encoding: chunked, gzip\r\n"), 400, "end in chunked"),
        (with("Transfer-Encoding: gzip, chunked\r\n"), 501, "unknown_coding"),
        (chunked("1\r\nab\r\n0\r\n\r\n"), 400, "longer than its size"),
        (chunked("1\na\r\n0\r\n\r\n"), 400, "CR LF"),
        (chunked("\r\n\r\n"), 400, "in hex"),
        (chunked("10000000000000001\r\na\r\n0\r\n\r\n"), 400, "in hex"),
        (chunked(&("0\r\n".to_owned() + &"A: b\r\n".repeat(3000))), 400, "too long"),
        (with("Content-Length: 1\r\nContent-Length: 1\r\n"), 400, "two Content-Length"),
        (with("Content-Length: +1\r\n"), 400, "not a number"),
        (with("Content-Length: -1\r\n"), 400, "not a number"),
        (with("Content-Length: 18446744073709551616\r\n"), 400, "not a number"),
        (with(&"A: b\r\n".repeat(MAX_HEADERS + 1)), 431, "head_too_large"),
        (with("Content-Length: 18446744073709551615\r\n") + &"!".repeat(40_000), 400, "shout"),
        (post("/early", "body"), 405, "wrong_method"),
    ] {
        let mut rig = Rig::new();
        let client = rig.connect(request + &post("/", "smuggled"));
        let reply = rig.read(client);
        assert_refusal(&reply, status, text);
        assert!(reply.contains("Connection: close") && !reply.contains("smuggled"), "{reply}");
        let state = &rig.wires.clients[client];
        assert!(state.shut_down && !state.released && state.input.is_empty());
        rig.end(client);
        assert!(rig.wires.clients[client].released);
    }
}

#[test]
fn a_head_may_reach_its_limit_and_no_further() {
    let head = |length: usize| format!("GET / HTTP/1.1\r\nHost: h\r\nA: {}\r\n\r\n", "a".repeat(length - 32));
    for segment in [1000, usize::MAX] {
        let mut rig = Rig::new();
        rig.wires.segment = segment;
        let client = rig.connect(head(MAX_HEAD_BYTES));
        assert_eq!(rig.read(client), echo(""));
        rig.send(client, head(MAX_HEAD_BYTES + 1));
        assert_refusal(&rig.read(client), 431, "16384 bytes");
    }
}

#[test]
fn draining_has_an_end() {
    let mut rig = Rig::new();
    let client = rig.connect("nonsense\r\n");
    rig.send(client, "x".repeat(LARGEST_BODY as usize));
    assert!(rig.wires.clients[client].released);
}

#[test]
fn a_request_that_ends_early_is_called_truncated() {
    for (request, text) in [(HALF_A_BODY, "ended after 5 of 10 bytes"), ("GET / HT", "end of its headers")] {
        let mut rig = Rig::new();
        let client = rig.connect(request);
        rig.end(client);
        assert_refusal(&rig.read(client), 400, text);
        assert!(rig.wires.clients[client].released);
    }
}

#[test]
fn a_stalled_request_times_out_and_holds_up_no_other() {
    let mut rig = Rig::new();
    let (stalled, other) = (rig.connect(HALF_A_BODY), rig.connect(post("/", "other")));
    assert_eq!(rig.read(other), echo("other"));
    assert_eq!(rig.settle(), STALL_TIMEOUT);
    rig.pass(STALL_TIMEOUT - MOMENT);
    assert_eq!(rig.read(stalled), "");
    rig.pass(MOMENT);
    assert_refusal(&rig.read(stalled), 408, "stalled after 5 of 10 bytes");
    rig.pass(STALL_TIMEOUT);
    assert!(rig.wires.clients[stalled].released && !rig.wires.clients[other].released);
    rig.pass(IDLE_TIMEOUT - 2 * STALL_TIMEOUT);
    assert!(rig.wires.clients[other].released);
    assert_eq!(rig.read(other), "");
}

#[test]
fn a_trickle_times_out_and_the_least_rate_does_not() {
    let mut rig = Rig::new();
    let head = format!("POST / HTTP/1.1\r\nHost: h\r\nContent-Length: {}\r\n\r\n", 30 * MIN_BYTES_PER_SECOND);
    let (trickle, steady) = (rig.connect(&head), rig.connect(&head));
    for _ in 0..30 {
        rig.pass(Duration::from_secs(1));
        rig.send(trickle, "x");
        rig.send(steady, "x".repeat(MIN_BYTES_PER_SECOND as usize));
    }
    assert_refusal(&rig.read(trickle), 408, "timeout");
    assert!(rig.read(steady).starts_with("HTTP/1.1 200"));
}

#[test]
fn a_client_that_reads_nothing_is_dropped() {
    let mut rig = Rig::new();
    let client = rig.connect("");
    rig.wires.clients[client].deaf = true;
    rig.send(client, post("/", "a").repeat(2));
    assert_eq!(rig.world.instructions.get(), BEGIN_COST + PIECE_COST + BYTE_COST, "the second request must wait");
    rig.pass(STALL_TIMEOUT);
    assert!(rig.wires.clients[client].released);
}

#[test]
fn a_long_request_does_not_time_others_out() {
    let mut rig = Rig::new();
    let patient = rig.connect(HALF_A_BODY);
    rig.connect(post("/slow", ""));
    assert_eq!(rig.world.time.get(), SLOW_REQUEST);
    rig.send(patient, "fghij");
    assert_eq!(rig.read(patient), echo("abcdefghij"));
}

#[test]
fn a_held_reply_leaves_at_a_multiple_of_its_period() {
    for (seconds, periods) in [(0, 1), (1, 1), (20, 1), (21, 2), (40, 2), (41, 3)] {
        let mut rig = Rig::new();
        rig.pass(Duration::from_secs(3));
        let client = rig.connect(post("/held", &"x".repeat(seconds)));
        assert!(rig.read(client).starts_with("HTTP/1.1 204"));
        assert_eq!(rig.world.time.get(), Duration::from_secs(3) + periods * HOLD_PERIOD);
        assert_eq!(rig.world.overruns.get(), u64::from(periods > 1));
    }
}

#[test]
fn a_cost_holds_the_request_and_one_formatting_but_no_other_work() {
    let mut rig = Rig::new();
    rig.world.spend(5);
    let client = rig.connect("POST /cost HTTP/1.1\r\nHost: h\r\nContent-Length: 4\r\n\r\nab");
    rig.world.spend(70);
    rig.connect(post("/", "another client"));
    rig.send(client, "cd");
    let work = BEGIN_COST + PIECE_COST + 4 * BYTE_COST + ENDING_COST;
    assert!(rig.read(client).ends_with(&format!("\r\n\r\nabcd[{work},70]\n")));
    rig.world.spend(3);
    rig.send(client, post("/cost", "efgh"));
    assert!(rig.read(client).ends_with(&format!("\r\n\r\nefgh[{work},3]\n")));
}

#[test]
fn a_cost_does_not_depend_on_how_the_request_is_cut() {
    let body = "x".repeat(70_000);
    for segment in [1, 7, 1460, 32_767, 32_768, usize::MAX] {
        let mut rig = Rig::new();
        rig.wires.segment = segment;
        let client = rig.connect(post("/cost", &body));
        let work = BEGIN_COST + 3 * PIECE_COST + 70_000 * BYTE_COST + ENDING_COST;
        assert!(rig.read(client).ends_with(&format!("\r\n\r\n{body}[{work},0]\n")), "{segment}");
    }
}

#[test]
fn damaged_requests_never_stop_the_server() {
    let good = post("/?prefix=%41", "body")
        + "PUT / HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\nx";
    let mut state = 1u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let mut rig = Rig::new();
    for _ in 0..5000 {
        let mut bytes = good.clone().into_bytes();
        for _ in 0..=random(3) {
            let at = random(bytes.len());
            match random(3) {
                0 => bytes[at] = random(256) as u8,
                1 => bytes.insert(at, b"\r\n :%?0"[random(7)]),
                _ => _ = bytes.remove(at),
            }
        }
        rig.wires.segment = 1 + random(100);
        let client = rig.connect(&bytes);
        rig.end(client);
        assert!(rig.read(client).starts_with("HTTP/1.1 "), "{}", String::from_utf8_lossy(&bytes));
        assert!(rig.wires.clients[client].released);
    }
}

#[test]
fn a_credential_gets_its_share_of_requests_and_no_more() {
    let (mut rig, upload) = (Rig::new(), HALF_A_BODY.replace(" / ", " /a "));
    let clients = Vec::from_iter((0..MAX_CONNECTIONS).map(|_| rig.connect(&upload)));
    let (served, refused) = clients.split_at(3 * MAX_CONNECTIONS / 4);
    refused.iter().for_each(|&client| assert_refusal(&rig.read(client), 503, "Retry-After: 1"));
    rig.pass(10 * MOMENT);
    for path in ["/b", "/"] {
        let client = rig.connect(post(path, "other"));
        rig.pass(MOMENT);
        assert_eq!(rig.read(client), echo("other"));
    }
    for &client in served {
        rig.send(client, "fghij");
        rig.pass(10 * MOMENT);
        assert_eq!(rig.read(client), echo("abcdefghij"));
    }
}

#[test]
fn strangers_keep_few_connections_and_make_way_with_a_refusal() {
    let mut rig = Rig::new();
    let known = rig.connect(post("/a", ""));
    for count in 0..2 * MAX_STRANGERS {
        let client = rig.connect(post("/", ""));
        assert_eq!(rig.read(client).contains("Connection: close"), count >= MAX_STRANGERS);
        (count >= MAX_STRANGERS).then(|| rig.end(client));
    }
    let stalled = Vec::from_iter((1 + MAX_STRANGERS..MAX_SOCKETS).map(|_| rig.connect(HALF_A_BODY)));
    let waiting = rig.connect(post("/b", "b"));
    stalled.iter().for_each(|&client| rig.send(client, "f"));
    assert_eq!(rig.read(waiting), "");
    rig.pass(Duration::from_secs(1));
    assert_eq!(rig.read(waiting), echo("b"));
    assert_refusal(&rig.read(stalled[0]), 503, "Retry-After: 1");
    assert!(!rig.wires.clients[stalled[1]].released && !rig.wires.clients[known].released);
}

#[test]
fn a_short_request_waits_for_one_slice_of_a_credential_that_was_idle_too() {
    let mut rig = Rig::new();
    let [greedy, modest] = ["/a", "/b"].map(|path| rig.connect(post(path, "")));
    for path in ["/slow", "/"] {
        rig.connect(post(path, ""));
    }
    let start = rig.world.time.get();
    rig.wires.clients[greedy].input.extend(post("/a", "########").as_bytes());
    while rig.world.time.get() == start {
        rig.poll();
    }
    rig.read(modest);
    let (request, start) = (post("/b", "abcdefg"), rig.world.time.get());
    for piece in request.as_bytes().chunks(request.len().div_ceil(7)) {
        rig.wires.clients[modest].input.extend(piece);
        rig.world.time.update(|time| time + SLICE / 5);
        (0..20).for_each(|_| _ = rig.wires.clients[modest].output.is_empty().then(|| rig.poll()));
    }
    assert_eq!((rig.read(modest), rig.world.time.get() - start), (echo("abcdefg"), 7 * SLICE / 5));
}

#[test]
fn few_of_a_credentials_bodies_are_read_at_once_and_the_others_do_not_time_out() {
    let (mut rig, head) = (Rig::new(), "POST /a HTTP/1.1\r\nHost: h\r\nContent-Length: 1000000\r\n\r\n");
    let clients = Vec::from_iter((0..2 * STREAMS).map(|_| rig.connect(head)));
    let (early, late) = clients.split_at(STREAMS);
    late.iter().for_each(|&client| rig.send(client, "x"));
    for _ in 0..2 * STALL_TIMEOUT.as_millis() {
        early.iter().for_each(|&client| rig.wires.clients[client].input.extend(b"xx"));
        rig.pass(Duration::from_millis(1));
    }
    assert!(clients.iter().all(|client| rig.wires.clients[*client].input.is_empty() == early.contains(client)));
    rig.pass(10 * MOMENT);
    assert!(rig.wires.clients.iter().all(|client| client.input.is_empty() && client.output.is_empty()));
}
