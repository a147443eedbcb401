//! Decryptions that differ only in secrets, compared instruction by instruction on the rtl engine.

use scotopic_isa::Config;
use scotopic_schemes::qf::Function;
use serde_json::Value;

use crate::constant_time::{Authority, BOUND, diagonal, general};
use crate::rig::TABLE;
use crate::sets::three_keys;
use crate::tracer::{Observation, Tracer};

fn start(name: &str) -> (Tracer, Authority) {
    (Tracer::start(name, |target| _ = target.call(&format!("POST {TABLE}?bits=8"), b"").with(200)), Authority::new())
}

/// Decrypts `result` with a key for `function`, and checks the answer.
fn observe(tracer: &mut Tracer, authority: &Authority, function: &Function, result: i64, mode: Mode) -> Observation {
    let (key, mut body) = (authority.key(function, mode != Mode::Variable), authority.ciphertext(result));
    match mode {
        Mode::Inline => body.extend(key),
        _ => assert_eq!(tracer.target.call("PUT /v1/keys/k", &key).status / 100, 2),
    }
    let keys = if mode == Mode::Inline { "-" } else { "k" };
    let (answer, trace) = tracer.trace(&format!("POST /v1/qf/decrypt?keys={keys}"), &body);
    let text = answer.text();

    let reply: Value = serde_json::from_str(&text).unwrap();
    let expected = if function.terms().next().is_none() { 0 } else { result };
    let found = reply["results"][0].as_str().map(|text| text.parse().unwrap());
    assert_eq!(found, (expected.abs() <= BOUND).then_some(expected), "{text}");
    Observation { trace, accounts: ["stats", "setup", "hold"].map(|name| reply[name].clone()), reply_bytes: text.len() }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Stored,
    Inline,
    Variable,
}

fn general_cases() -> Vec<(Function, i64)> {
    let results = [0, 1, -1, BOUND, -BOUND, BOUND + 1, -1 << 30];
    let dense = results.map(|result| (general([[3, -2], [-3, 3]]), result));
    dense.into_iter().chain([(general([[0, 1], [0, 0]]), 1), (general([[0; 2]; 2]), 0)]).collect()
}

fn diagonal_cases() -> Vec<(Function, i64)> {
    vec![(diagonal([1, 0]), -BOUND), (diagonal([1, 0]), BOUND + 1), (diagonal([0, 0]), 0)]
}

#[test]
#[ignore = "needs make build"]
fn secrets_change_no_count_and_no_instruction() {
    let (mut tracer, authority) = start("constant");
    for mode in [Mode::Stored, Mode::Inline] {
        for cases in [general_cases(), diagonal_cases()] {
            let mut observations =
                cases.iter().map(|(function, result)| observe(&mut tracer, &authority, function, *result, mode));
            let first = observations.next().unwrap();
            observations.for_each(|observation| first.assert_same(&observation));

            // The trace is a second count of the instructions. It adds the reply's second formatting,
            // which takes a slower processor more instructions.
            let ratio = Config::named(&crate::rig::config()).unwrap().chip.instruction_ratio;
            let formatting = 6_000 * (1 + ratio);
            let counted: u64 =
                first.accounts[..2].iter().map(|stats| stats["firmware_instructions"].as_u64().unwrap()).sum();
            assert!(
                (counted..counted + formatting).contains(&(first.trace.len() as u64)),
                "{counted} {}",
                first.trace.len()
            );
        }
    }
}

#[test]
#[ignore = "needs make build"]
fn a_label_and_its_refusal_run_the_same_instructions() {
    compare_labels(start("label").0);
}

pub fn compare_labels(mut tracer: Tracer) {
    let authority = Authority::new();
    let keys = three_keys(&authority);
    let observations = [(7, 200), (-7, 200), (0, 200), (BOUND / 2 + 1, 422), (1 << 30, 422)].map(|(result, status)| {
        // Storing the set again keeps the spent quota, which is public, the same.
        assert_eq!(tracer.target.call("PUT /v1/sets/s?output=label&quota=9", &keys).status / 100, 2);
        let (answer, trace) = tracer.trace("POST /v1/qf/decrypt?set=s", &authority.ciphertext(result));
        assert!(answer.status == status && trace.len() > 10_000, "{}", answer.text());
        // Writing the card comes first, and depends on how full its log is.
        let start = trace.iter().position(|(_, function)| function.contains("Stager")).unwrap();
        let reply_bytes = answer.head.len() + answer.body.len();
        Observation { trace: trace[start..].into(), accounts: Default::default(), reply_bytes }
    });
    observations.iter().for_each(|observation| observations[0].assert_same(observation));
}

#[test]
#[ignore = "needs make build"]
fn a_batchs_labels_change_no_instruction() {
    let (mut tracer, authority) = start("batch");
    let keys = three_keys(&authority);
    let observations = [[7, -7], [0, 1 << 30], [BOUND / 2 + 1, 7]].map(|results| {
        assert_eq!(tracer.target.call("PUT /v1/sets/s?output=label&quota=99", &keys).status / 100, 2);
        let batch = results.map(|result| authority.ciphertext(result)).concat();
        let (answer, trace) = tracer.trace("POST /v1/qf/decrypt-batch?set=s", &batch);
        assert!(answer.status == 200 && trace.len() > 20_000, "{}", answer.text());
        let start = trace.iter().position(|(_, function)| function.contains("Stager")).unwrap();
        Observation { trace: trace[start..].into(), accounts: Default::default(), reply_bytes: answer.body.len() }
    });
    observations.iter().for_each(|observation| observations[0].assert_same(observation));
}

#[test]
#[ignore = "needs make build"]
fn a_projections_weights_change_no_instruction() {
    let (mut tracer, authority) = start("projection");
    // Rows of zeros give points at infinity. Only the projection has the policy.
    let observations =
        [([[3, -2], [1, 1]], -133), ([[0, 0], [0, 3]], 0), ([[3, 0], [0, 0]], 63)].map(|(rows, result)| {
            let key = authority.projected(rows).key(&diagonal([1, 0]), false);
            let set = [authority.projection(rows, true), key].concat();
            assert_eq!(tracer.target.call("PUT /v1/sets/s?output=scores", &set).status / 100, 2);
            let (answer, trace) = tracer.trace("POST /v1/qf/decrypt?set=s", &authority.ciphertext(7));
            let reply = answer.with(200);
            assert_eq!(reply["results"][0].as_str().unwrap().parse(), Ok(result));
            assert!(trace.iter().any(|(_, function)| function.contains("project")));
            Observation {
                trace,
                accounts: ["stats", "setup", "hold"].map(|name| reply[name].clone()),
                reply_bytes: answer.body.len(),
            }
        });
    observations.iter().for_each(|observation| observations[0].assert_same(observation));
}

#[test]
#[ignore = "needs make build"]
fn variable_time_shows_the_same_secrets() {
    let (mut tracer, authority) = start("variable");
    let cases = general_cases();
    let mut until_reply = |(function, result): &(Function, i64)| {
        let mut observation = observe(&mut tracer, &authority, function, *result, Mode::Variable);
        // The rest formats the network's count too, whose length varies from run to run.
        let end = observation.trace.iter().position(|(_, function)| function.contains("serde_json"));
        observation.trace.truncate(end.unwrap());
        Observation {
            accounts: [observation.accounts[0]["fabric_cycles"].clone(), Value::Null, Value::Null],
            reply_bytes: 0,
            ..observation
        }
    };
    let observations: Vec<_> = cases.iter().map(&mut until_reply).collect();
    for (index, observation) in observations.iter().enumerate() {
        // The two that are not found take the same fruitless search.
        let is_refusal = observation.accounts[0].is_null();
        assert!(
            is_refusal || observations.iter().filter(|other| other.trace == observation.trace).count() == 1,
            "{index}"
        );
    }
    observations[0].assert_same(&until_reply(&cases[0]));
}
