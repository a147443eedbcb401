//! Long integers, and the gate before the insecure schemes.

use std::fs;
use std::path::Path;

use scotopic_protocol::admin::Operation;
use scotopic_testing::Direct;
use scotopic_testing::direct::{ENTROPY, PASSPHRASE};
use serde_json::json;

use super::Case;
use crate::access::body;
use crate::openapi;

fn sample(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../cli/tests/samples/v1").join(name)).unwrap()
}

pub fn cases() -> Vec<Case> {
    let case = |route, key: Option<&str>, body| Case { route, grant: Operation::Integers, key: key.map(sample), body };
    vec![
        case("integers/multiply", None, sample("long.integer").repeat(2)),
        case("integers/reduce", None, sample("long.integer").repeat(2)),
        case("cmnt/encrypt", Some("cmnt.public"), sample("one.bits")),
        case("cnt/encrypt", Some("cnt.public"), sample("one.bits")),
    ]
}

#[test]
fn only_a_card_that_allows_them_opens_the_insecure_routes_and_keys() {
    let (mut strict, mut lenient) = (Direct::strict(), Direct::start());
    let allows = |appliance: &mut Direct| appliance.call("GET /v1/health", b"").with(200)["insecure"].clone();
    assert_eq!([allows(&mut strict), allows(&mut lenient)], [false, true]);
    for case in cases() {
        let brought = [case.key.as_deref().unwrap_or_default(), &case.body].concat();
        let answer = strict.call(&case.request("-"), &brought);
        openapi::check(&case.request("-"), &brought, &answer);
        let Some(key) = &case.key else {
            assert_eq!(answer.status, 200);
            continue;
        };
        answer.refused(403, "insecure", "not provisioned with --insecure");
        strict.call(&case.request("absent"), &case.body).refused(403, "insecure", case.route);
        strict.call("PUT /v1/keys/k", key).refused(403, "insecure", "public-key file");
    }

    // Neither a setting nor a backup opens them.
    strict.call("PUT /v1/settings", &body(json!({ "insecure": true }))).refused(400, "malformed", "insecure");
    lenient.call("PUT /v1/keys/k", &sample("cnt.public")).with(201);
    let backup =
        lenient.call("POST /v1/backup", &body(json!({ "passphrase": PASSPHRASE, "backup_passphrase": PASSPHRASE })));
    let restore = [body(json!({ "backup_passphrase": PASSPHRASE, "entropy": ENTROPY })), backup.body].concat();
    strict.call("POST /v1/restore", &restore).refused(403, "insecure", "key/k");
    assert_eq!(strict.call("GET /v1/keys", b"").with(200)["keys"], json!([]));
    assert_eq!(allows(&mut strict), false);
}
