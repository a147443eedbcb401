//! What is inside a backup or the card's log, read by a restore. The input is the plain text, since
//! whoever restores also chooses the passphrase.

use scotopic_store::backup;
use scotopic_testing::direct::{ENTROPY, PASSPHRASE, open_backup, quick_backup};
use serde_json::json;

use crate::http::with_appliance;

pub fn seeds() -> Vec<Vec<u8>> {
    let keys = crate::samples(&["diagonal.key", "constant-time.key"]);
    let info = json!({ "name": "c", "role": "client", "grants": { "operations": ["decrypt"], "keys": ["k"] } });
    let credential = json!({ "info": info, "fingerprint": { "id": vec![1; 16], "digest": vec![2; 32] } }).to_string();
    let entry = |name: &str, value: &[u8]| {
        [&[name.len() as u8], name.as_bytes(), &(value.len() as u32).to_le_bytes(), value].concat()
    };
    vec![
        [entry("credential/c", credential.as_bytes()), entry("settings/all", br#"{"search_steps":9}"#)].concat(),
        [entry("policy/s", br#"{"output":"label","quota":3,"spent":1}"#), entry("set/s", &keys.concat())].concat(),
        entry("key/k", &keys[0]),
    ]
}

pub fn check(bytes: &[u8]) -> bool {
    // The rest of a header, with the least cost, so that this takes no time.
    let header = [&backup::MAGIC[..], &[1, 0, 0, 0, 8, 0, 0, 0, 1, 0, 0, 0]].concat();
    assert!(open_backup(&[&header, bytes].concat()).is_err());

    let Some(entries) = scotopic_store::entries_of(bytes) else { return false };
    let plain = entries.iter().map(|(name, value)| (name.as_str(), value.as_slice()));
    let file = quick_backup(&Vec::from_iter(plain));
    assert!(open_backup(&file).unwrap() == entries);
    let request = json!({ "backup_passphrase": PASSPHRASE, "entropy": ENTROPY }).to_string();
    with_appliance("", |direct| {
        let answer = direct.call("POST /v1/restore", &[request.as_bytes(), &file].concat());
        assert!(matches!(answer.status, 204 | 400 | 422 | 507), "{}", answer.text());
        // Whatever it has taken, it can open again.
        direct.call("POST /v1/lock", b"").with(204);
        direct.unlock(PASSPHRASE).with(204);
        answer.status == 204
    })
}
