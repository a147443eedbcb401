//! Output policies and quotas.

use scotopic_emulator::Engine;
use scotopic_testing::direct::{LARGE_CARD, PASSPHRASE, provisioned};
use scotopic_testing::{Answer, Direct, Sample};
use serde_json::json;

use crate::constant_time::{Authority, BOUND, diagonal};
use crate::rig::{TABLE, curl, start};

on_both_engines!(a_label_set_gives_a_label_or_one_refusal_and_both_spend_quota);

/// For the scores r, 2r and -r.
pub fn three_keys(authority: &Authority) -> Vec<u8> {
    [1, 2, -1].map(|weight| authority.key(&diagonal([weight, 0]), true)).concat()
}

fn a_label_set_gives_a_label_or_one_refusal_and_both_spend_quota(engine: Engine) {
    let (appliance, authority) = (start(engine), Authority::new());
    let call = |request: &str, body: &[u8]| curl(&appliance, request, body);
    let classify = |body: &[u8]| call("POST /v1/qf/decrypt?set=s", body);
    call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    assert_eq!(
        call("PUT /v1/sets/s?output=label&quota=9", &three_keys(&authority)).with(201)["set"]["constant_time"],
        true
    );
    assert_eq!(call("GET /v1/keys", b"").with(200), json!({ "keys": [] }));

    let labels = [7, -7, 0].map(|result| classify(&authority.ciphertext(result)));
    assert_eq!(labels.each_ref().map(|answer| answer.with(200)), [1, 2, 0].map(|label| json!({ "label": label })));

    let good = authority.ciphertext(7);
    let mut bad_point = good.clone();
    *bad_point.last_mut().unwrap() ^= 1;
    // In the first, only one of the three scores is out of its bound.
    let refusal = classify(&authority.ciphertext(BOUND / 2 + 1));
    refusal.refused(422, "no_label", "counts against its quota");
    let with_key = [authority.key(&diagonal([1, 0]), false), good.clone()].concat();
    for body in [&bad_point, &good[..99], &Sample::new(1, 0).ciphertext, &with_key, b"nonsense"] {
        assert_eq!(classify(body), refusal);
    }
    let bytes = |answer: &Answer| answer.head.len() + answer.body.len();
    assert!(labels.iter().all(|label| bytes(label) == bytes(&refusal)));

    classify(&good).refused(403, "quota_spent", "9 requests");
    assert_eq!(call("GET /v1/sets", b"").with(200)["sets"][0]["spent"], 9);
    assert_eq!(call("PUT /v1/sets/s?output=label&quota=1", &three_keys(&authority)).with(200)["set"]["spent"], 0);
    call("POST /v1/qf/decrypt?set=s&timeline=true", &good).refused(400, "bad_parameter", "no timeline");
    assert_eq!(call("POST /v1/qf/decrypt?set=s&constant_time=false", &good).with(200), json!({ "label": 1 }));
}

#[test]
fn a_label_and_a_score_out_of_bounds_leave_at_the_same_moment_and_no_metric_tells_them_apart() {
    let (mut direct, authority) = (Direct::start(), Authority::new());
    direct.call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    // Even keys without the constant-time policy.
    let keys = [1, -1].map(|weight| authority.key(&diagonal([weight, 0]), false)).concat();
    direct.call("PUT /v1/sets/s?output=label&quota=9", &keys).with(201);
    let outcomes = [0, BOUND, -BOUND, BOUND + 1].map(|result| {
        let start = direct.now();
        (direct.call("POST /v1/qf/decrypt?set=s", &authority.ciphertext(result)).status, direct.now() - start)
    });
    assert_eq!(outcomes.map(|(status, _)| status), [200, 200, 200, 422]);
    // The clock rounds to a nanosecond.
    assert!(outcomes.iter().all(|(_, time)| time.abs_diff(outcomes[0].1).as_nanos() <= 2), "{outcomes:?}");
    let metrics = direct.call("GET /v1/metrics", b"").text();
    assert!(metrics.lines().all(|line| !line.contains("refusals_total{") || line.ends_with(" 0")), "{metrics}");
    assert_eq!(direct.metric("quota_left{set=\"s\"}"), 5);
}

#[test]
fn a_batch_spends_for_each_ciphertext_and_hides_its_labels_in_time_and_length() {
    let (mut direct, authority, request) = (Direct::start(), Authority::new(), "POST /v1/qf/decrypt-batch?set=s");
    direct.call(&format!("POST {TABLE}?bits=8"), b"").with(200);
    direct.call("PUT /v1/sets/s?output=label&quota=8", &three_keys(&authority)).with(201);
    let batch = |results: [i64; 3]| results.map(|result| authority.ciphertext(result)).concat();
    let [first, second] = [[7, -7, 0], [BOUND, 1, BOUND]].map(|results| {
        let (body, start) = (batch(results), direct.now());
        let answer = direct.call(request, &body);
        crate::openapi::check(request, &body, &answer);
        (answer, direct.now() - start)
    });
    assert_eq!(
        [&first, &second].map(|own| own.0.with(200)["labels"].clone()),
        [json!([1, 2, 0]), json!([null, 1, null])]
    );
    assert!(
        first.0.body.len() == second.0.body.len() && first.1.abs_diff(second.1).as_nanos() <= 9,
        "{first:?} {second:?}"
    );

    direct.call(request, &batch([1; 3])).refused(403, "quota_spent", "2 requests of its quota left");
    direct.call(request, &[&authority.ciphertext(1)[..], b"nonsense"].concat()).refused(400, "malformed", "at index 1");
    direct.call(request, &authority.ciphertext(1).repeat(1025)).refused(400, "malformed", "1 to 1024");
    assert_eq!(direct.metric("quota_left{set=\"s\"}"), 2);

    direct.call("PUT /v1/sets/s?output=scores", &three_keys(&authority)).with(200);
    let (body, alone) = (batch([3, BOUND, 0]), direct.call("POST /v1/qf/decrypt?set=s", &authority.ciphertext(BOUND)));
    let answer = direct.call(request, &body);
    crate::openapi::check(request, &body, &answer);
    assert_eq!(answer.with(200)["results"][1], alone.with(200)["results"]);
}

#[test]
fn a_set_of_scores_spends_only_on_work_and_remembers_it() {
    let (card, Sample { ciphertext, keys, results }) = (provisioned(LARGE_CARD), Sample::new(2, 3));
    let (mut direct, request) = (Direct::unlocked(&card), "POST /v1/qf/decrypt?set=s");
    direct.call("PUT /v1/sets/s?output=scores&quota=2", &keys.concat()).with(201);
    direct.call(request, b"nonsense").refused(400, "malformed", "not a Scotopic");
    assert_eq!(direct.call(request, &ciphertext).with(200)["results"], json!(results));

    // Two requests race for the last of the quota.
    let mut direct = Direct::unlocked(&card);
    let clients = [(); 2].map(|()| direct.send(Some(scotopic_testing::direct::ADMINISTRATOR), request, &ciphertext));
    let mut statuses = clients.map(|client| direct.reply(client).status);
    statuses.sort();
    assert_eq!(statuses, [200, 403]);
}

#[test]
fn a_power_cut_loses_at_most_a_block_of_quota_and_a_lock_or_a_backup_none() {
    let (card, Sample { ciphertext, keys, .. }) = (provisioned(LARGE_CARD), Sample::new(1, 1));
    let spent = |direct: &mut Direct| direct.call("GET /v1/sets", b"").with(200)["sets"][0]["spent"].as_u64().unwrap();
    let after_a_cut = || spent(&mut Direct::unlocked(&card.duplicate()));
    let mut direct = Direct::unlocked(&card);
    assert_eq!(direct.call("PUT /v1/sets/s?output=scores&quota=64", &keys[0]).with(201)["set"]["spent"], 0);
    let recorded = Vec::from_iter((1..=6).map(|requests| {
        direct.call("POST /v1/qf/decrypt?set=s", &ciphertext).with(200);
        assert_eq!(spent(&mut direct), requests);
        after_a_cut()
    }));
    assert_eq!(recorded, [4, 4, 4, 4, 9, 9]);

    let request = json!({ "passphrase": PASSPHRASE, "backup_passphrase": PASSPHRASE }).to_string();
    let backup = direct.call("POST /v1/backup", request.as_bytes()).body;
    let (mut other, request) = (Direct::start(), json!({ "backup_passphrase": PASSPHRASE, "entropy": "e".repeat(32) }));
    other.call("POST /v1/restore", &[request.to_string().as_bytes(), &backup].concat()).with(204);
    direct.call("POST /v1/lock", b"").with(204);
    assert_eq!([spent(&mut other), after_a_cut()], [6, 6]);
}

#[test]
fn unsound_sets_are_refused() {
    let (mut direct, Sample { keys, ciphertext, .. }) = (Direct::start(), Sample::new(2, 2));
    let authority = Authority::new();
    let mixed = [&keys[0][..], &Sample::new(1, 1).keys[0]].concat();
    for (query, body, status, code, text) in [
        ("", keys.concat(), 400, "bad_parameter", "?output="),
        ("?output=label", keys.concat(), 422, "bad_set", "must have a quota"),
        ("?output=label&quota=1", keys[0].clone(), 422, "bad_set", "two keys"),
        ("?output=scores&quota=-1", keys.concat(), 400, "bad_parameter", "below 2^32"),
        ("?output=scores", Vec::new(), 422, "bad_set", "needs a key"),
        ("?output=scores", mixed, 422, "bad_set", "dimension"),
        (
            "?output=scores",
            [authority.projection([[1, 0]; 2], false), keys[0].clone()].concat(),
            422,
            "bad_set",
            "what the projection gives",
        ),
        ("?output=scores", authority.projection([[1, 0]; 2], false), 422, "bad_set", "needs a key"),
        ("?output=scores", ciphertext, 400, "malformed", "this is a ciphertext"),
        ("?output=scores", keys[0].repeat(129), 400, "malformed", "1 to 128"),
    ] {
        direct.call(&format!("PUT /v1/sets/s{query}"), &body).refused(status, code, text);
    }
    assert_eq!(direct.call("GET /v1/sets", b"").with(200), json!({ "sets": [] }));
}
