//! Bytes from a client, through the HTTP server to every route. The first byte says how they are cut.

use std::cell::RefCell;
use std::time::Duration;

use scotopic_testing::direct::{ADMINISTRATOR, ENTROPY, PASSPHRASE};
use scotopic_testing::{Answer, Direct, head};
use serde_json::json;

/// A request that is still running after this many polls is abandoned.
const POLLS: usize = 12;
/// An appliance serves this many inputs, or until one spoils it.
const USES: usize = 500;

/// The appliance is kept for the next input if its list of sets still holds `needed`.
pub(crate) fn with_appliance<T>(needed: &str, act: impl FnOnce(&mut Direct) -> T) -> T {
    thread_local!(static KEPT: RefCell<Option<(Direct, usize)>> = const { RefCell::new(None) });
    let (mut direct, uses) = KEPT.take().unwrap_or_else(|| {
        let (mut direct, keys) = (Direct::start(), crate::samples(&["diagonal.key", "general.key"]));
        direct.call("PUT /v1/tables/bn254-beuchat", &crate::samples(&["bn254-beuchat.table"])[0]).with(200);
        direct.call("PUT /v1/keys/k", &keys[0]).with(201);
        direct.call("PUT /v1/sets/s?output=label&quota=1000", &keys.concat()).with(201);
        (direct, 0)
    });
    let outcome = act(&mut direct);
    direct.controls.pass(Duration::from_secs(60));
    let answer = direct.call("GET /v1/sets", b"");
    assert_ne!(answer.code(), "failed");
    KEPT.set((answer.status == 200 && answer.text().contains(needed) && uses < USES).then_some((direct, uses + 1)));
    outcome
}

pub fn seeds() -> Vec<Vec<u8>> {
    let [text, key, pairs, set, pack] =
        &crate::samples(&["data.ct", "diagonal.key", "generators.pairs", "model.keys", "ate.pack"])[..]
    else {
        unreachable!()
    };
    let empty = scotopic_testing::direct::quick_backup(&[]);
    let json = |value: serde_json::Value| value.to_string().into_bytes();
    let paillier = |names: &[&str]| names.iter().flat_map(|name| crate::paillier::sample(name)).collect();
    let grants = json!({ "operations": ["decrypt"], "keys": ["k"], "sets": ["s"] });
    let requests = [
        ("POST /v1/qf/decrypt?keys=k%2C-&constant_time=true&timeline=true", [&key[..], text].concat()),
        ("POST /v1/qf/decrypt?set=s", text.clone()),
        ("POST /v1/pairings", pairs.clone()),
        ("POST /v1/pairings/check", pairs.clone()),
        ("POST /v1/modular/power", paillier(&["integers", "scalars"])),
        ("POST /v1/paillier/dot?rerandomise=false", paillier(&["ciphertexts", "scalars"])),
        (
            "POST /v1/distances/squared?key=-&deterministic=true&slot_bits=32",
            paillier(&["points.database", "ciphertexts"]),
        ),
        ("PUT /v1/keys/private", paillier(&["private.key"])),
        ("PUT /v1/packs/p", pack.clone()),
        ("PUT /v1/sets/projecting?output=scores", set.clone()),
        ("PUT /v1/keys/new", key.clone()),
        ("PUT /v1/sets/new?output=scores&quota=3", key.clone()),
        ("POST /v1/tables/gofe-bn256?bits=8&fingerprint_bits=30", Vec::new()),
        ("PUT /v1/credentials/c", json(json!({ "role": "client", "grants": grants, "token": "12".repeat(32) }))),
        ("PUT /v1/settings", json(json!({ "search_steps": 100_000 }))),
        ("GET /v1/audit?after=1", Vec::new()),
        ("DELETE /v1/audit?through=1", Vec::new()),
        ("GET /v1/metrics", Vec::new()),
        ("PUT /v1/network", json(json!({ "mac": [2, 0, 0, 0, 0, 1], "address": null }))),
        ("POST /v1/restore", [json(json!({ "backup_passphrase": PASSPHRASE, "entropy": ENTROPY })), empty].concat()),
    ];
    let seed = |(request, body): (&str, Vec<u8>)| {
        [&[200], head(Some(ADMINISTRATOR), request, body.len()).as_bytes(), &body].concat()
    };
    let mut seeds: Vec<_> = requests.map(seed).into();
    let unlock = scotopic_testing::direct::unlock_body(PASSPHRASE);
    seeds.push([seed(("POST /v1/lock", Vec::new())), seed(("POST /v1/unlock", unlock)).split_off(1)].concat());
    seeds.push(b"\x07GET /v1/health HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nConnection: close\r\n\r\n".into());
    let chunked = format!("PUT https://a/v1/settings HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {ADMINISTRATOR}\r\n");
    seeds.push(
        format!("\x07{chunked}Transfer-Encoding: chunked\r\n\r\n1;a=b\r\n{{\r\n1\r\n}}\r\n0\r\nA: b\r\n\r\n").into(),
    );
    seeds
}

pub fn check(bytes: &[u8]) -> bool {
    let Some((&piece, stream)) = bytes.split_first() else { return false };
    with_appliance(r#""name":"s""#, |direct| {
        let client = direct.connect();
        for piece in stream.chunks(usize::from(piece) + 1) {
            direct.write(client, piece);
            direct.poll();
        }
        (0..POLLS).for_each(|_| _ = direct.poll());
        direct.hang_up(client);
        // It lets go of a client that has gone, even if that left a long request and more behind it.
        while direct.poll() {}
        assert!(direct.is_released(client));
        let output = direct.take_output(client);
        let Ok(first) = Answer::read(&mut &output[..]) else { return false };
        let is_head = stream.trim_ascii_start().starts_with(b"HEAD");
        assert!(first.status < 400 || is_head || !first.code().is_empty(), "{}", first.text());
        assert_ne!(first.status, 500, "{}", first.text());
        first.status < 400
    })
}
