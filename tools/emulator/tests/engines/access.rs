//! Every route against every role and state. The OpenAPI file says who may do what, and a test in `openapi` holds it
//! to the table of routes.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use scotopic_emulator::{Disturbance, Engine};
use scotopic_protocol::admin::Operation;
use scotopic_schemes::{Curve, oracle};
use scotopic_testing::direct::{ADMINISTRATOR, ENTROPY, PASSPHRASE, unlock_body};
use scotopic_testing::{Answer, Direct, Sample, Target, rng, table_file};
use serde_json::{Value, json};

use crate::rig::{TABLE, start};
use crate::{openapi, schemes};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Who {
    Stranger,
    Revoked,
    Monitor,
    /// With no grants.
    Newcomer,
    Client,
    Administrator,
}

use Who::*;

const EVERYONE: [Who; 6] = [Stranger, Revoked, Monitor, Newcomer, Client, Administrator];
const BACKUP_PASSPHRASE: &str = "a passphrase for backups";

/// A token for a credential that tests make.
pub fn token(number: usize) -> String {
    format!("{number:016x}").repeat(4)
}

pub fn body(value: Value) -> Vec<u8> {
    value.to_string().into()
}

trait Subject {
    fn call(&mut self, token: Option<&str>, request: &str, body: &[u8]) -> Answer;
    /// One that it would install, in PEM.
    fn certificate(&mut self) -> String;
    /// Makes this request fail the appliance.
    fn wreck(&mut self, token: &str, request: &str, body: &[u8]);
}

struct Matrix<S> {
    subject: S,
    administrator: String,
    passphrase: String,
    /// In an order in which each succeeds.
    requests: Vec<(String, Vec<u8>)>,
}

impl<S: Subject> Matrix<S> {
    #[track_caller]
    fn call(&mut self, who: Who, request: &str, body: &[u8]) -> Answer {
        let token = match who {
            Stranger => None,
            Administrator => Some(self.administrator.clone()),
            other => Some(token(other as usize)),
        };
        let answer = self.subject.call(token.as_deref(), request, body);
        openapi::check(request, body, &answer);
        answer
    }

    fn prepare(&mut self) {
        let (Sample { ciphertext, keys, .. }, none) = (Sample::new(1, 2), Vec::new);
        let grants = json!({ "operations": Operation::ALL, "keys": ["k"], "sets": ["s"] });
        for (who, role) in [(Revoked, "administrator"), (Monitor, "monitor"), (Newcomer, "client"), (Client, "client")]
        {
            let grants = if who == Client { grants.clone() } else { json!({}) };
            let credential = body(json!({ "role": role, "grants": grants, "token": token(who as usize) }));
            self.call(Administrator, &format!("PUT /v1/credentials/{who:?}"), &credential).with(201);
        }
        self.call(Revoked, "DELETE /v1/credentials/Revoked", b"").with(204);
        let backup = body(json!({ "passphrase": self.passphrase, "backup_passphrase": BACKUP_PASSPHRASE }));
        let mut restore = body(json!({ "backup_passphrase": BACKUP_PASSPHRASE, "entropy": ENTROPY }));
        restore.extend(self.call(Administrator, "POST /v1/backup", &backup).body);
        let table = ["POST", "PUT", "DELETE"].map(|method| format!("{method} {TABLE}"));
        let pairs = oracle::random_pairs(Curve::PAPER, 1, &mut rng()).unwrap();
        let requests = [
            ("GET /v1/metrics", none()),
            ("GET /v1/timing", none()),
            (&format!("{}?bits=8&fingerprint_bits=30&timeline=true", table[0]), none()),
            (&table[1], table_file(8)),
            ("GET /v1/tables", none()),
            ("PUT /v1/keys/k", keys[0].clone()),
            ("GET /v1/keys", none()),
            ("PUT /v1/sets/s?output=label&quota=9", keys.concat()),
            ("GET /v1/sets", none()),
            ("POST /v1/qf/decrypt?keys=k&constant_time=true&timeline=true", ciphertext.clone()),
            ("POST /v1/qf/decrypt?keys=-", [&keys[1][..], &ciphertext].concat()),
            ("POST /v1/qf/decrypt-batch?set=s&constant_time=true", ciphertext.clone()),
            ("POST /v1/qf/decrypt?set=s", ciphertext),
            ("POST /v1/pairings", pairs.clone()),
            ("GET /v1/packs", none()),
            ("PUT /v1/packs/p", include_bytes!("../../../cli/tests/samples/v1/ate.pack").into()),
            ("POST /v1/pairings/check?pack=p", pairs),
            ("DELETE /v1/packs/p", none()),
            ("DELETE /v1/keys/k", none()),
            ("DELETE /v1/sets/s", none()),
            (&table[2], none()),
            ("PUT /v1/credentials/new", body(json!({ "role": "administrator" }))),
            ("GET /v1/credentials", none()),
            ("DELETE /v1/credentials/new", none()),
            ("PUT /v1/settings", body(json!({ "search_steps": 1000 }))),
            ("GET /v1/settings", none()),
            ("GET /v1/audit?after=0", none()),
            ("DELETE /v1/audit?through=2", none()),
            ("POST /v1/certificate/key", none()),
            ("POST /v1/certificate/signature", b"\x30\x00".into()),
            ("PUT /v1/certificate", self.subject.certificate().into()),
            ("GET /v1/certificate", none()),
            ("PUT /v1/network", self.call(Administrator, "GET /v1/network", b"").body),
            ("GET /v1/network", none()),
            ("GET /v1/noise?samples=8", none()),
            ("POST /v1/backup", backup),
            ("POST /v1/restore", restore),
            ("POST /v1/passphrase", body(json!({ "passphrase": self.passphrase, "new_passphrase": self.passphrase }))),
            ("POST /v1/restart", none()),
            ("POST /v1/lock", none()),
        ];
        for case in schemes::cases() {
            let request = case.request("k");
            self.requests.extend(
                case.key
                    .map(|key| [("PUT /v1/keys/k".into(), key), ("GET /v1/keys".into(), none())])
                    .into_iter()
                    .flatten(),
            );
            self.requests.push((request, case.body));
        }
        self.requests.extend(requests.map(|(request, body)| (request.into(), body)));
        for (method, path, operation) in openapi::operations() {
            let is_tried = self.requests.iter().any(|(request, _)| openapi::find(request).unwrap().1 == operation);
            let is_public = ["/v1/health", "/v1/health/metrics", "/v1/unlock"].contains(&path);
            assert!(
                is_tried != is_public && is_public == (operation["x-roles"] == json!(["anyone"])),
                "{method} {path}"
            );
        }
    }

    /// Each request runs as everyone, so a success that should not be would also upset a later one.
    fn check(&mut self, state: &str) {
        let unlock = unlock_body(&self.passphrase);
        for who in EVERYONE {
            assert_eq!(
                self.call(who, "GET /v1/health", b"").with(if state == "operational" { 200 } else { 503 })["state"],
                state
            );
            assert_eq!(self.call(who, "GET /v1/health/metrics", b"").status, 200);
            match state {
                "operational" => self.call(who, "POST /v1/unlock", &unlock).refused(409, "not_locked", "not locked"),
                "failed" => self.call(who, "POST /v1/unlock", &unlock).refused(503, "failed", "has failed"),
                _ => self.call(who, "POST /v1/unlock", b"{}").refused(400, "malformed", "passphrase"),
            }
        }
        let paths = openapi::operations().map(|(_, path, _)| path.replace(['{', '}'], "")).chain(["/".into()]);
        let others =
            paths.flat_map(|path| ["GET", "PUT", "POST", "DELETE", "PATCH"].map(|method| format!("{method} {path}")));
        let others = others.filter(|request| openapi::find(request).is_none()).map(|request| (request, Vec::new()));
        for (request, body) in
            others.collect::<std::collections::BTreeSet<_>>().into_iter().chain(self.requests.clone())
        {
            let roles = openapi::find(&request).map(|(_, operation)| operation["x-roles"].as_array().unwrap());
            // A restart would end the test, so only its refusals are tried here.
            let restarts = |who| (who, state, &*request) == (Administrator, "operational", "POST /v1/restart");
            for who in EVERYONE.into_iter().filter(|&who| !restarts(who)) {
                let answer = self.call(who, &request, &body);
                let role = if who == Newcomer { "client".into() } else { format!("{who:?}").to_lowercase() };
                let has_role = roles.map(|roles| roles.contains(&json!(role)));
                let expected: &[u16] = match (who, has_role) {
                    (Stranger, _) => &[401],
                    _ if state != "operational" => &[503],
                    (Revoked, _) => &[401, 429],
                    (_, None) => &[404, 405],
                    (_, Some(false)) => &[403],
                    (Newcomer, _) if request.starts_with("POST") => &[403],
                    _ => &[200, 201, 204],
                };
                assert!(expected.contains(&answer.status), "{who:?}, {state}: {request} gave {}", answer.text());
                assert!(answer.status != 503 || answer.code() == state);
                if (who, answer.status) == (Newcomer, 200) && request != "GET /v1/timing" {
                    assert!(answer.text().ends_with(":[]}\n"), "{}", answer.text());
                }
            }
        }
    }

    fn run(subject: S, administrator: &str, passphrase: &str) {
        let (administrator, passphrase) = (administrator.into(), passphrase.into());
        let mut matrix = Matrix { subject, administrator, passphrase, requests: Vec::new() };
        matrix.prepare();
        // Its last request locks the appliance.
        matrix.check("operational");
        matrix.check("locked");
        matrix.call(Stranger, "POST /v1/unlock", &unlock_body(&matrix.passphrase)).with(204);
        let pairs = oracle::random_pairs(Curve::PAPER, 1, &mut rng()).unwrap();
        matrix.subject.wreck(&matrix.administrator, "POST /v1/pairings", &pairs);
        matrix.check("failed");
    }
}

impl Subject for Direct {
    fn call(&mut self, token: Option<&str>, request: &str, body: &[u8]) -> Answer {
        self.call_as(token, request, body)
    }

    fn certificate(&mut self) -> String {
        crate::devices::next_certificate(self)
    }

    fn wreck(&mut self, token: &str, request: &str, body: &[u8]) {
        self.controls.failing_jobs.set(u32::MAX);
        self.call_as(Some(token), request, body).refused(500, "fabric_fault", "even after a reset");
    }
}

impl Subject for &scotopic_emulator::Appliance {
    fn call(&mut self, token: Option<&str>, request: &str, body: &[u8]) -> Answer {
        Target::of(self).with_token(token).call(request, body)
    }

    fn certificate(&mut self) -> String {
        self.access().certificates.clone()
    }

    fn wreck(&mut self, token: &str, request: &str, body: &[u8]) {
        let (appliance, done) = (*self, AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(|| {
                while !done.load(Relaxed) {
                    appliance.disturb(Disturbance::ResetFabric).unwrap();
                    thread::sleep(Duration::from_millis(5));
                }
            });
            let answers = [(); 3].map(|()| Subject::call(self, Some(token), request, body).status);
            done.store(true, Relaxed);
            assert_eq!(answers[2], 503);
        });
    }
}

#[test]
fn nothing_is_open_that_should_not_be_on_the_simulator() {
    Matrix::run(Direct::start(), ADMINISTRATOR, PASSPHRASE);
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_nothing_is_open_that_should_not_be_on_the_rtl() {
    let appliance = start(Engine::Rtl);
    Matrix::run(&appliance, Target::of(&appliance).token().unwrap(), appliance.passphrase().unwrap());
}
