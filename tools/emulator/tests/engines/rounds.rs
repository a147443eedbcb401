//! A stored key of a multi-input inner product encrypts once in each round, whatever happens to the appliance.

use scotopic_paillier_host::mife::values_file;
use scotopic_testing::Direct;
use scotopic_testing::direct::{ENTROPY, PASSPHRASE, SMALL_CARD, provisioned};
use serde_json::json;

use crate::access::body;
use crate::storage::restore_body;

pub const KEY: &[u8] = include_bytes!("../../../cli/tests/samples/v2/mife/user-0.key");

pub fn values(last: i32) -> Vec<u8> {
    values_file(KEY, &[1.into(), last.into()]).unwrap().to_vec()
}

#[test]
fn a_round_stays_used_after_a_restart_a_deletion_and_a_restore() {
    let card = provisioned(SMALL_CARD);
    let mut direct = Direct::unlocked(&card);
    direct.call("PUT /v1/keys/k", KEY).with(201);
    let passphrases = body(json!({ "passphrase": PASSPHRASE, "backup_passphrase": PASSPHRASE }));
    let earlier = direct.call("POST /v1/backup", &passphrases).body;

    // Both are under way at once.
    let clients = [2, 3].map(|last| {
        direct.send(Some(scotopic_testing::direct::ADMINISTRATOR), "POST /v1/mife/encrypt?key=k", &values(last))
    });
    assert_eq!(clients.map(|client| direct.reply(client).status), [200, 409]);
    let check = |direct: &mut Direct, name: &str| {
        let request = format!("POST /v1/mife/encrypt?key={name}&round=0");
        direct.call(&request, &values(3)).refused(409, "round_used", "other values for round 0");
        assert_eq!(direct.call(&request, &values(2)).status, 200);
    };
    let mut direct = Direct::unlocked(&card);
    check(&mut direct, "k");
    direct.call("DELETE /v1/keys/k", b"").with(204);
    direct.call("PUT /v1/keys/renamed", KEY).with(201);
    check(&mut direct, "renamed");
    direct.call("POST /v1/restore", &restore_body(&earlier, ENTROPY)).with(204);
    check(&mut direct, "k");
    assert_eq!(direct.call("POST /v1/mife/encrypt?key=k&round=1", &values(3)).status, 200);
    direct.call("POST /v1/mife/encrypt?key=k&round=-1", &values(3)).refused(400, "bad_parameter", "below 2^64");
}
