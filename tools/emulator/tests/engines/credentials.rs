//! Grants, revocation and the limits on guessing.

use std::time::Duration;

use scotopic_appliance::limits::{MAX_CREDENTIALS, MAX_GRANTS};
use scotopic_testing::direct::{ADMINISTRATOR, PASSPHRASE};
use scotopic_testing::{Direct, Sample, head};
use serde_json::{Value, json};

use crate::access::{body, token};
use crate::rig::TABLE;

pub fn grant(direct: &mut Direct, grants: Value) -> String {
    let credential = body(json!({ "role": "client", "grants": grants, "token": token(1) }));
    assert_eq!(direct.call("PUT /v1/credentials/c", &credential).status / 100, 2);
    token(1)
}

#[test]
fn a_client_gets_only_what_was_granted_and_cannot_tell_what_else_exists() {
    let (mut direct, Sample { ciphertext, keys, results }) = (Direct::start(), Sample::new(1, 2));
    direct.call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    for (name, key) in [("mine", &keys[0]), ("theirs", &keys[1])] {
        direct.call(&format!("PUT /v1/keys/{name}"), key).with(201);
        direct.call(&format!("PUT /v1/sets/{name}?output=scores"), key).with(201);
    }
    let client =
        grant(&mut direct, json!({ "operations": ["decrypt"], "keys": ["mine", "later"], "sets": ["theirs"] }));
    let mut decrypt = |query: &str| direct.call_as(Some(&client), &format!("POST /v1/qf/decrypt?{query}"), &ciphertext);
    assert_eq!(decrypt("keys=mine").with(200)["results"], json!([results[0]]));
    assert_eq!(decrypt("set=theirs").with(200)["results"], json!([results[1]]));
    decrypt("keys=later").refused(404, "unknown_key", "later");
    for (query, lacking) in [
        ("keys=theirs", "the key \"theirs\""),
        ("keys=mine,theirs", "the key \"theirs\""),
        ("keys=mine%2Ctheirs", "the key \"theirs\""),
        ("keys=absent", "the key \"absent\""),
        ("keys=mine,-", "own_keys"),
        ("set=mine", "the set \"mine\""),
    ] {
        decrypt(query).refused(403, "forbidden", lacking);
    }
    decrypt("set=theirs&keys=theirs").refused(400, "bad_parameter", "either");
    for (list, name) in [("keys", "mine"), ("sets", "theirs")] {
        let listed = direct.call_as(Some(&client), &format!("GET /v1/{list}"), b"").with(200)[list].clone();
        assert!(listed[0]["name"] == name && listed[1].is_null(), "{listed}");
    }
    grant(&mut direct, json!({ "operations": ["own_keys", "pairings"], "keys": ["mine"] }));
    direct.call_as(Some(&client), "POST /v1/qf/decrypt?keys=mine", &ciphertext).refused(403, "forbidden", "decrypt");
}

#[test]
fn a_revocation_a_lost_grant_or_a_lock_stops_a_request_that_has_begun() {
    let Sample { ciphertext, keys, .. } = Sample::new(1, 1);
    for (act, change, status) in [
        ("DELETE /v1/credentials/c", Vec::new(), 401),
        ("PUT /v1/credentials/c", body(json!({ "role": "client" })), 403),
        ("PUT /v1/credentials/c", body(json!({ "role": "administrator", "token": token(2) })), 401),
        ("POST /v1/lock", Vec::new(), 503),
        ("PUT /v1/credentials/other", body(json!({ "role": "monitor" })), 200),
    ] {
        let mut direct = Direct::start();
        direct.call(&format!("POST {TABLE}?bits=8"), b"").with(200);
        direct.call("PUT /v1/keys/k", &keys[0]).with(201);
        let (token, client) =
            (grant(&mut direct, json!({ "operations": ["decrypt"], "keys": ["k"] })), direct.connect());
        direct.write(client, head(Some(&token), "POST /v1/qf/decrypt?keys=k", ciphertext.len()).as_bytes());
        while direct.poll() {}
        assert_eq!(direct.call(act, &change).status / 100, 2);
        direct.write(client, &ciphertext);
        direct.reply(client).with(status);
    }
}

#[test]
fn a_token_is_shown_once_and_the_last_administrator_stays() {
    let mut direct = Direct::start();
    let role = |role: &str| body(json!({ "role": role }));
    direct.call("DELETE /v1/credentials/admin", b"").refused(409, "last_administrator", "add another");
    direct.call("PUT /v1/credentials/admin", &role("monitor")).refused(409, "last_administrator", "add another");
    let made = direct.call("PUT /v1/credentials/second", &role("monitor")).with(201);
    let second = made["token"].as_str();
    assert!(direct.call("PUT /v1/credentials/second", &role("administrator")).with(200).get("token").is_none());
    assert!(!direct.call("GET /v1/credentials", b"").text().contains(&second.unwrap()[16..]));
    for (credential, status, code, text) in [
        (json!({ "role": "client", "token": ADMINISTRATOR }), 409, "token_in_use", "another credential"),
        (json!({ "role": "client", "token": "password" }), 400, "malformed", "64 hex digits"),
        (json!({ "role": "monitor", "grants": { "keys": ["k"] } }), 400, "malformed", "only a client"),
        (json!({ "role": "client", "grant": {} }), 400, "malformed", "unknown field"),
        (json!({ "role": "client", "grants": { "keys": ["-"] } }), 400, "malformed", "a name is"),
        (json!({ "role": "client", "grants": { "sets": vec!["s"; MAX_GRANTS + 1] } }), 400, "malformed", "0 to 256"),
    ] {
        direct.call("PUT /v1/credentials/third", &body(credential)).refused(status, code, text);
    }
    direct.call_as(second, "DELETE /v1/credentials/admin", b"").with(204);
    direct.call("GET /v1/keys", b"").refused(401, "unauthorized", "revoked");
    for name in 1..MAX_CREDENTIALS {
        direct.call_as(second, &format!("PUT /v1/credentials/{name}"), &role("monitor")).with(201);
    }
    direct.call_as(second, "PUT /v1/credentials/more", &role("monitor")).refused(507, "too_many_credentials", "256");
}

#[test]
fn guessing_a_token_is_slowed_and_holds_up_nobody_else() {
    let mut direct = Direct::start();
    let client = grant(&mut direct, json!({}));
    let near_miss = format!("{}0", &client[..63]);
    let mut status = |token: &str| direct.call_as(Some(token), "GET /v1/keys", b"").status;
    assert_eq!([100, 101, 102, 103, 104, 105].map(|number| status(&token(number))), [401, 401, 401, 401, 401, 429]);
    assert_eq!((status(&client), status(ADMINISTRATOR)), (200, 200));
    assert_eq!([(); 6].map(|()| status(&near_miss)), [401, 401, 401, 401, 401, 429]);
    assert_eq!(status(ADMINISTRATOR), 200);

    // Were the right token let through, a guesser could ignore the limit.
    let refusal = direct.call_as(Some(&client), "GET /v1/keys", b"");
    assert_eq!((refusal.status, refusal.header("Retry-After")), (429, Some("1")));
    direct.controls.pass(Duration::from_secs(1));
    assert_eq!([(); 2].map(|()| direct.call_as(Some(&near_miss), "GET /v1/keys", b"").status), [401, 429]);
    direct.peer = [192, 0, 2, 2].into();
    direct.call_as(Some(&client), "GET /v1/keys", b"").with(200);
    assert_eq!(direct.metric("refusals_total{code=\"unauthorized\"}"), 11);
}

#[test]
fn guessing_a_passphrase_is_slowed() {
    let mut direct = Direct::start();
    let backup = body(json!({ "passphrase": "not the passphrase", "backup_passphrase": PASSPHRASE }));
    direct.call("POST /v1/backup", &backup).refused(403, "wrong_passphrase", "wrong");
    direct.call("POST /v1/lock", b"").with(204);
    direct.unlock("short").refused(403, "wrong_passphrase", "wrong");
    direct.unlock("not the passphrase").refused(403, "wrong_passphrase", "wrong");
    direct.unlock(PASSPHRASE).refused(429, "too_many_attempts", "wait 5 s");
    direct.controls.pass(Duration::from_secs(5));
    direct.unlock(PASSPHRASE).with(204);
}

#[test]
fn a_grant_names_an_operation_on_a_key() {
    let mut direct = Direct::start();
    let crossing = json!({ "operations": ["masked_distances", "read_database"], "keys": ["closed", "open"] });
    let request = body(json!({ "role": "client", "grants": crossing }));
    direct.call("PUT /v1/credentials/c", &request).refused(422, "ambiguous_grants", "read_database");

    let client = grant(&mut direct, json!({ "on": { "masked_distances": ["closed"], "read_database": ["open"] } }));
    // Neither key is stored, which only a caller with the grant learns.
    for (query, status) in [("closed&masked=true", 404), ("closed", 403), ("open", 404), ("open&masked=true", 403)] {
        direct.call_as(Some(&client), &format!("POST /v1/distances/squared?key={query}"), b"").with(status);
    }
}
