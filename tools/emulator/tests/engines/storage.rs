//! The audit log, a full card, and backups.

use scotopic_appliance::limits::MAX_AUDIT_ENTRIES;
use scotopic_store::MemoryCard;
use scotopic_testing::direct::{
    ENTROPY, LARGE_CARD, PASSPHRASE, SMALL_CARD, open_backup, platform, provisioned, quick_backup,
};
use scotopic_testing::{Direct, Sample};
use serde_json::{Value, json};

use crate::access::{body, token};
use crate::credentials::grant;
use crate::rig::TABLE;

pub fn restore_body(file: &[u8], entropy: &str) -> Vec<u8> {
    [&body(json!({ "backup_passphrase": PASSPHRASE, "entropy": entropy })), &b"\n"[..], file].concat()
}

fn actions(direct: &mut Direct) -> Vec<Value> {
    let page = direct.call("GET /v1/audit", b"").with(200);
    page["entries"].as_array().unwrap().iter().map(|entry| entry["action"].clone()).collect()
}

#[test]
fn the_audit_log_says_who_did_what_and_when() {
    let (mut direct, key) = (Direct::start(), &Sample::new(1, 1).keys[0]);
    direct.controls.pass(std::time::Duration::from_secs(100));
    direct.call("PUT /v1/keys/k", key).with(201);
    direct.call("PUT /v1/keys/refused", b"nonsense").with(400);
    let entry = json!({ "sequence": 3, "time": 1_000_100, "actor": "admin", "address": "192.0.2.1", "action": "key.put", "subject": "k" });
    assert_eq!(direct.call("GET /v1/audit?after=2", b"").with(200), json!({ "entries": [entry], "more": false }));
    assert_eq!(actions(&mut direct), ["provision", "unlock", "key.put"]);
    direct.call("DELETE /v1/audit?through=4", b"").refused(400, "bad_parameter", "ends at entry 3");
    direct.call("DELETE /v1/audit?through=3", b"").with(204);
    assert_eq!(actions(&mut direct), ["audit.trim"]);
    assert_eq!(direct.call(&format!("GET /v1/audit?after={}", u64::MAX), b"").with(200)["entries"], json!([]));
}

#[test]
fn a_full_log_and_a_full_card_take_a_table_a_new_token_and_their_own_backup() {
    let (mut direct, key) = (Direct::unlocked(&provisioned(SMALL_CARD + 4096)), Sample::new(1024, 1).keys.remove(0));
    let monitor = |number| body(json!({ "role": "monitor", "token": token(number) }));
    direct.call("PUT /v1/credentials/c", &monitor(1)).with(201);
    let mut answers = (0..).map(|name| direct.call(&format!("PUT /v1/sets/{name}?output=scores"), &key.repeat(4)));
    answers.find(|answer| answer.status != 201).unwrap().refused(507, "card_full", "full");
    let passphrases = body(json!({ "passphrase": PASSPHRASE, "backup_passphrase": PASSPHRASE }));
    let file = direct.call("POST /v1/backup", &passphrases).body;
    for number in (1..100).cycle().take(MAX_AUDIT_ENTRIES as usize) {
        direct.call("PUT /v1/credentials/c", &monitor(number)).with(200);
    }
    direct.call("PUT /v1/settings", b"{}").refused(507, "audit_full", "trim");
    direct.call(&format!("PUT {TABLE}"), &scotopic_testing::table_file(8)).with(200);
    direct.call("POST /v1/restore", &restore_body(&file, ENTROPY)).with(204);
    assert_eq!(direct.call_as(Some(&token(1)), "GET /v1/metrics", b"").status, 200);
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_a_full_audit_log_stops_additions_but_no_revocation_unlock_or_result() {
    let (card, Sample { ciphertext, keys, results }) = (provisioned(SMALL_CARD + 4096), Sample::new(1, 1));
    let mut direct = Direct::unlocked(&card);
    direct.call("PUT /v1/keys/k", &keys[0]).with(201);
    grant(&mut direct, json!({}));
    for _ in direct.metric("audit_entries")..MAX_AUDIT_ENTRIES {
        direct.call("PUT /v1/settings", b"{}").with(200);
    }
    for (request, body) in
        [("PUT /v1/keys/new", keys[0].clone()), ("PUT /v1/credentials/new", body(json!({ "role": "monitor" })))]
    {
        direct.call(request, &body).refused(507, "audit_full", "save it, and then trim it");
    }
    assert_eq!(direct.call("POST /v1/qf/decrypt?keys=k", &ciphertext).with(200)["results"], json!(results));
    direct.call("DELETE /v1/credentials/c", b"").with(204);
    direct.call("DELETE /v1/keys/k", b"").with(204);
    for _ in 0..=MAX_AUDIT_ENTRIES / 2 {
        direct.call("POST /v1/lock", b"").with(204);
        direct.unlock(PASSPHRASE).with(204);
    }

    let mut direct = Direct::unlocked(&card);
    let page = direct.call("GET /v1/audit", b"").with(200);
    assert_eq!((direct.metric("audit_entries"), &page["more"]), (2 * MAX_AUDIT_ENTRIES, &json!(true)));
    assert_eq!(page["entries"][0]["sequence"], 6, "only the oldest may be displaced");
    direct.call("DELETE /v1/audit?through=8000", b"").with(204);
    direct.call("PUT /v1/keys/new", &keys[0]).with(201);
}

#[test]
fn a_full_card_takes_no_key_and_loses_none_and_still_counts_quota() {
    let (card, Sample { ciphertext, keys, results }) = (provisioned(SMALL_CARD), Sample::new(1, 1));
    let (mut direct, large) = (Direct::unlocked(&card), Sample::new(1024, 1).keys.remove(0));
    direct.call("PUT /v1/sets/s?output=scores&quota=100", &keys[0]).with(201);
    let mut stored = 0;
    for key in [&large, &keys[0]] {
        let refusal = (stored..).map(|name| direct.call(&format!("PUT /v1/keys/{name}"), key));
        refusal
            .inspect(|answer| stored += u64::from(answer.status == 201))
            .find(|answer| answer.status != 201)
            .unwrap()
            .refused(507, "card_full", "the card is full");
    }
    let (policy, set) = (br#"{"output":"scores","spent":0}"#, large.repeat(128));
    let too_much = quick_backup(&[("policy/s", policy), ("set/s", &set), ("policy/t", policy), ("set/t", &set)]);
    direct.call("POST /v1/restore", &restore_body(&too_much, ENTROPY)).refused(507, "card_full", "the card is full");

    let mut direct = Direct::unlocked(&card);
    assert!(stored > 50 && direct.metric("keys") == stored);
    assert_eq!(direct.call("POST /v1/qf/decrypt?set=s", &ciphertext).with(200)["results"], json!(results));
    direct.call("DELETE /v1/keys/0", b"").with(204);
    direct.call("PUT /v1/keys/new", &keys[0]).with(201);
}

#[test]
fn another_appliance_restores_a_backup_and_keeps_its_own_identity_and_log() {
    let (card, Sample { ciphertext, keys, results }) = (provisioned(LARGE_CARD), Sample::new(1, 2));
    let mut first = Direct::unlocked(&card);
    first.call("PUT /v1/keys/k", &keys[0]).with(201);
    first.call("PUT /v1/sets/s?output=label&quota=1", &keys.concat()).with(201);
    first.call("POST /v1/qf/decrypt?set=s", b"spent on nonsense").with(422);
    let client = grant(&mut first, json!({ "operations": ["decrypt"], "keys": ["k"], "sets": ["s"] }));
    let file =
        first.call("POST /v1/backup", &body(json!({ "passphrase": PASSPHRASE, "backup_passphrase": PASSPHRASE }))).body;
    let entries = open_backup(&file).unwrap();
    assert_eq!(Vec::from_iter(entries.keys()), ["credential/admin", "credential/c", "key/k", "policy/s", "set/s"]);
    let on_card: Vec<_> = card.contents().into_values().flatten().collect();
    for secret in [&keys[0][keys[0].len() - 64..], &client.as_bytes()[16..]] {
        assert!([&file, &on_card].iter().all(|bytes| !bytes.windows(secret.len()).any(|window| window == secret)));
    }

    let mut second = Direct::start();
    second.call("PUT /v1/keys/lost", &keys[1]).with(201);
    second.call("PUT /v1/credentials/admin", &body(json!({ "role": "administrator", "token": token(9) }))).with(200);
    second.call_as(Some(&token(9)), "POST /v1/restore", &restore_body(&file, ENTROPY)).with(204);
    assert_eq!(
        second.call_as(Some(&client), "POST /v1/qf/decrypt?keys=k", &ciphertext).with(200)["results"],
        json!([results[0]])
    );
    second.call_as(Some(&client), "POST /v1/qf/decrypt?set=s", &ciphertext).refused(403, "quota_spent", "1 requests");
    second.call_as(Some(&token(9)), "DELETE /v1/keys/lost", b"").with(404);
    let log = second.call_as(Some(&token(9)), "GET /v1/audit?after=3", b"").with(200);
    assert_eq!([0, 1].map(|entry| log["entries"][entry]["action"].clone()), ["credential.put", "restore"]);
}

#[test]
fn a_bad_backup_changes_nothing() {
    let (mut direct, key) = (Direct::start(), &Sample::new(1, 1).keys[0]);
    direct.call("PUT /v1/keys/k", key).with(201);
    let mut damaged = quick_backup(&[("key/a", key)]);
    damaged[100] ^= 1;
    for (body, status, text) in [
        (restore_body(&damaged, ENTROPY), 403, "or the backup is damaged"),
        (restore_body(key, ENTROPY), 400, "not a backup"),
        (restore_body(&quick_backup(&[]), "none"), 400, "entropy"),
        (quick_backup(&[]), 400, "must be a JSON object"),
        (restore_body(&quick_backup(&[("key/a", key), ("key/b", b"nonsense")]), ENTROPY), 400, "key/b"),
        (restore_body(&quick_backup(&[("set/s", key)]), ENTROPY), 400, "no policy"),
        (restore_body(&quick_backup(&[("lattice/a", b"")]), ENTROPY), 400, "does not know its kind"),
    ] {
        let answer = direct.call("POST /v1/restore", &body);
        assert!(answer.status == status && answer.text().contains(text), "{}", answer.text());
    }
    assert_eq!(actions(&mut direct), ["provision", "unlock", "key.put"]);
    assert_eq!(direct.call("GET /v1/keys", b"").with(200)["keys"][0]["name"], "k");
}

#[test]
fn entropy_at_unlock_and_at_restore_parts_the_clones_of_a_card() {
    let original = provisioned(LARGE_CARD);
    let new_token = |card: MemoryCard, at_unlock: &str, at_restore: &str| {
        let mut direct = Direct::boot(platform(card), Default::default()).unwrap();
        direct.call("POST /v1/unlock", &body(json!({ "passphrase": PASSPHRASE, "entropy": at_unlock }))).with(204);
        direct.call("POST /v1/restore", &restore_body(&quick_backup(&[]), at_restore)).with(204);
        direct.call("PUT /v1/credentials/new", &body(json!({ "role": "monitor" }))).with(201)["token"].clone()
    };
    let (other, first) = (&token(1), new_token(original.duplicate(), ENTROPY, ENTROPY));
    assert_eq!(new_token(original.duplicate(), ENTROPY, ENTROPY), first);
    assert_ne!(new_token(original.duplicate(), other, ENTROPY), first);
    assert_ne!(new_token(original.duplicate(), ENTROPY, other), first);
    new_token(original.clone(), ENTROPY, ENTROPY);
    assert_ne!(new_token(original, ENTROPY, ENTROPY), first, "a second boot must not repeat the first");
}
