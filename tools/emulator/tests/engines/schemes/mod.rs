//! A small, valid request for each route of the schemes that have no curve: one module for each scheme. The tests
//! of access and of the OpenAPI file make every one.

mod integers;
mod lattice;
mod paillier;

use scotopic_emulator::{Appliance, Engine, Options};
use scotopic_protocol::admin::Operation;
use scotopic_testing::{Direct, Target};
use serde_json::json;

use crate::access::{body, token};
use crate::openapi;
use crate::rig::options;

const SCHEMES: &[fn() -> Vec<Case>] = &[paillier::cases, integers::cases, lattice::cases];

pub struct Case {
    /// The route and its options, such as `paillier/add?rerandomise=true`.
    pub route: &'static str,
    pub grant: Operation,
    /// A key's file, if the route takes one.
    pub key: Option<Vec<u8>>,
    pub body: Vec<u8>,
}

impl Case {
    /// With the key of this name.
    pub fn request(&self, name: &str) -> String {
        let joint = if self.route.contains('?') { '&' } else { '?' };
        format!("POST /v1/{}{}", self.route, self.key.as_ref().map_or(String::new(), |_| format!("{joint}key={name}")))
    }

    /// The request and the body that bring the key.
    pub fn with_its_key(self) -> (String, Vec<u8>) {
        (self.request("-"), [self.key.unwrap_or_default(), self.body].concat())
    }
}

pub fn cases() -> impl Iterator<Item = Case> {
    SCHEMES.iter().flat_map(|cases| cases())
}

#[test]
fn each_route_needs_its_own_grant_and_its_key() {
    let (mut appliance, token) = (Direct::start(), token(1));
    for case in cases() {
        let Case { grant, key, .. } = &case;
        let mut ask = |operations: &[Operation], keys: &[&str], name, files: &[u8]| {
            let grants = json!({ "operations": operations, "keys": keys });
            let credential = body(json!({ "role": "client", "grants": grants, "token": token }));
            assert!(appliance.call("PUT /v1/credentials/c", &credential).status < 300);
            let answer = appliance.call_as(Some(&token), &case.request(name), files);
            openapi::check(&case.request(name), files, &answer);
            answer
        };
        let others: Vec<_> = Operation::ALL.into_iter().filter(|other| other != grant).collect();
        ask(&others, &["k"], "k", &case.body).refused(403, "forbidden", grant.name());
        let brought = [key.as_deref().unwrap_or_default(), &case.body].concat();
        if key.is_some() {
            ask(&Operation::ALL, &[], "k", &case.body).refused(403, "forbidden", "the key \"k\"");
            ask(&[*grant], &["k"], "-", &brought).refused(403, "forbidden", "own_keys");
        }
        let needed: Vec<_> = [*grant].into_iter().chain(key.as_ref().map(|_| Operation::OwnKeys)).collect();
        let answer = ask(&needed, &[], "-", &brought);
        assert_eq!(answer.status, 200, "{}: {}", case.route, answer.text());
    }
}

#[test]
#[ignore = "run it with make test-long"]
fn long_run_each_route_passes_the_cache_check() {
    let appliance = Appliance::start(Options { check_caches: true, ..options(Engine::Rtl) }).unwrap();
    let mut wire = Target::of(&appliance).connect();
    for (request, body) in cases().map(Case::with_its_key) {
        let answer = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| wire.call(&request, &body)));
        assert!(answer.is_ok_and(|answer| answer.status == 200), "{request}: {:?}", appliance.failure());
    }
}
