//! What the client makes of servers that misbehave. The command's tests cover real appliances.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use scotopic_client::{Access, Client, Error, Key, normal_url};

const HANG_UP: &str = "hang up";

/// A client of a server that, for each reply, takes a connection, reads a request's head, sends the
/// reply and waits for the client to leave.
fn served_in_turn(replies: Vec<String>) -> Client {
    let (listener, identity) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let (url, access) =
        (listener.local_addr().unwrap().to_string(), Access { certificates: identity.cert.pem(), token: None });
    let key = identity.signing_key.serialize_der().try_into().unwrap();
    #[expect(deprecated, reason = "ring is the only provider in this build")]
    let config = Arc::new(
        ServerConfig::builder().with_no_client_auth().with_single_cert(vec![identity.cert.der().clone()], key).unwrap(),
    );
    let timeout = Duration::from_millis(if replies[0].is_empty() { 100 } else { 30_000 });
    thread::spawn(move || {
        for reply in replies {
            let mut stream = BufReader::new(StreamOwned::new(
                ServerConnection::new(config.clone()).unwrap(),
                listener.accept().unwrap().0,
            ));
            stream.by_ref().lines().map_while(Result::ok).find(String::is_empty);
            if reply != HANG_UP && stream.get_mut().write_all(reply.as_bytes()).is_ok() {
                drop(stream.read_to_end(&mut Vec::new()));
            }
        }
    });
    Client::with_timeout(&url, &access, Some(timeout)).unwrap()
}

fn served(reply: String) -> Client {
    served_in_turn(vec![reply])
}

fn reply(status: u16, header: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} Reason\r\nConnection: close\r\n{header}Content-Length: {}\r\n\r\n{body}", body.len())
}

fn refusal(status: u16, header: &str, code: &str) -> String {
    reply(status, header, &format!(r#"{{"error": {{"code": "{code}", "message": "{code}"}}}}"#))
}

fn answering(status: u16, body: &str) -> Client {
    served(reply(status, "", body))
}

#[test]
fn a_call_outlasts_broken_connections_and_a_busy_appliance() {
    let replies = vec![
        HANG_UP.into(),
        HANG_UP.into(),
        refusal(503, "Retry-After: 1\r\n", "busy"),
        reply(200, "", r#"{"keys": []}"#),
    ];
    let start = Instant::now();
    assert_eq!(served_in_turn(replies).keys().unwrap(), []);
    assert!(start.elapsed() > Duration::from_secs(1));
}

#[test]
fn patience_has_an_end_and_some_calls_are_never_repeated() {
    let then_success = |first: &str| served_in_turn(vec![first.into(), reply(204, "", "")]);
    for (first, text) in [(refusal(503, "Retry-After: 60\r\n", "busy"), "busy"), (refusal(503, "", "locked"), "locked")]
    {
        assert!(then_success(&first).delete_key("k").unwrap_err().to_string().contains(text));
    }
    assert!(matches!(
        then_success(HANG_UP).with_patience(Duration::ZERO).delete_key("k"),
        Err(Error::Connection { .. })
    ));
    assert!(matches!(then_success(HANG_UP).change_passphrase("old", "new"), Err(Error::Connection { .. })));
}

#[test]
fn a_deletion_whose_reply_was_lost_succeeds() {
    let unknown = refusal(404, "", "unknown_key");
    served_in_turn(vec![HANG_UP.into(), unknown.clone()]).delete_key("k").unwrap();
    served(unknown).delete_key("k").unwrap_err();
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

#[test]
fn addresses_are_read_as_people_write_them() {
    for url in ["127.0.0.1:81", "https://127.0.0.1:81/", " HTTPS://127.0.0.1:81\n"] {
        assert_eq!(normal_url(url).unwrap(), "https://127.0.0.1:81");
    }
    assert_eq!(normal_url("[::1]:81").unwrap(), "https://[::1]:81");
    for url in ["", "https://", "http://localhost", "localhost:65536", "local host", "localhost?x", "a:b@localhost"] {
        assert!(matches!(normal_url(url), Err(Error::Url { .. })), "{url}");
    }
}
