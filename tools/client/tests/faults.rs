//! What the client makes of servers that misbehave. The command's tests cover real appliances.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use scotopic_client::{Client, Error, Key};

/// A client of a server that reads one request, sends `reply`, and waits for the client to leave.
fn served(reply: String) -> Client {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = listener.local_addr().unwrap().to_string();
    let timeout = Duration::from_millis(if reply.is_empty() { 100 } else { 30_000 });
    thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        stream.by_ref().lines().map_while(Result::ok).find(String::is_empty);
        stream.get_mut().write_all(reply.as_bytes()).unwrap();
        drop(stream.read_to_end(&mut Vec::new()));
    });
    Client::with_timeout(&url, Some(timeout)).unwrap()
}

fn answering(status: u16, body: &str) -> Client {
    served(format!("HTTP/1.1 {status} Reason\r\nContent-Length: {}\r\n\r\n{body}", body.len()))
}

#[test]
fn silence_ends_in_a_timeout() {
    assert!(matches!(served(String::new()).health(), Err(Error::Timeout { .. })));
}

#[test]
fn a_refusal_keeps_its_code_and_cannot_steer_a_terminal() {
    let client = answering(422, r#"{"error": {"code": "bad_point", "message": "no\u001b[2J"}}"#);
    let Err(Error::Refused { status, code, message }) = client.keys() else { panic!("it was not a refusal") };
    assert_eq!((status, &*code, &*message), (422, "bad_point", r"no\u{1b}[2J"));
}

#[test]
fn another_kind_of_server_is_recognised() {
    for client in [answering(200, "<html>"), answering(502, ""), answering(302, ""), served("SSH-2.0\r\n\r\n".into())] {
        let error = client.health().unwrap_err();
        assert!(matches!(error, Error::Reply { .. }), "{error}");
    }
}

#[test]
fn results_must_be_one_integer_a_key() {
    let stats = r#"{"engine": "model", "fabric_cycles": 1, "table_probes": 1}"#;
    let decrypt = |results: &str| {
        let client = answering(200, &format!(r#"{{"results": {results}, "stats": {stats}, "setup": {stats}}}"#));
        client.decrypt(&[Key::Stored("k")], b"").map(|reply| reply.results).map_err(|error| error.to_string())
    };
    assert_eq!(decrypt(r#"["-18014398509481983"]"#), Ok(vec![1 - (1 << 54)]));
    assert!(decrypt(r#"["1", "2"]"#).unwrap_err().contains("2 results instead of 1"));
    assert!(decrypt(r#"["1.5"]"#).unwrap_err().contains("malformed"));
}

#[test]
fn a_reply_that_was_not_held_is_not_taken_for_constant_time() {
    let stats = r#"{"engine": "model", "fabric_cycles": 1, "table_probes": 1}"#;
    let client = answering(200, &format!(r#"{{"results": ["1"], "stats": {stats}, "setup": {stats}}}"#));
    let error = client.in_constant_time().decrypt(&[Key::Stored("k")], b"").unwrap_err();
    assert!(error.to_string().contains("did not run in constant time"), "{error}");
}

#[test]
fn an_upload_that_ends_early_fails_at_once() {
    let error = answering(200, "").put_table("curve", &[0; 10][..], 30).unwrap_err();
    assert!(error.to_string().contains("ended 20 bytes early"), "{error}");
}

#[test]
fn names_cannot_change_the_route() {
    let client = answering(200, "");
    for name in ["", "..", "a/b", "a,b", "a?b", "-"] {
        assert!(matches!(client.delete_key(name), Err(Error::Request(_))), "{name}");
        assert!(matches!(client.decrypt(&[Key::Stored(name)], b""), Err(Error::Request(_))), "{name}");
    }
    assert!(matches!(client.delete_table("../keys/a"), Err(Error::Request(_))));
}

/// Making a client does not connect.
#[test]
fn addresses_are_read_as_people_write_them() {
    for url in ["127.0.0.1:81", "http://127.0.0.1:81/", " HTTP://127.0.0.1:81\n"] {
        assert_eq!(Client::new(url).unwrap().url(), "http://127.0.0.1:81");
    }
    assert_eq!(Client::new("[::1]:81").unwrap().url(), "http://[::1]:81");
    for url in ["", "http://", "https://localhost", "localhost:65536", "local host", "localhost?x", "a:b@localhost"] {
        assert!(matches!(Client::new(url), Err(Error::Url { .. })), "{url}");
    }
}
