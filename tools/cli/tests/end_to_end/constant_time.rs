//! The constant-time policy as a user meets it. The emulator's tests compare instruction traces.

use scotopic_client::{Error, Key};
use scotopic_schemes::qf::{Function, FunctionKey, Matrix};
use scotopic_schemes::{Curve, oracle};
use serde_json::Value;

use crate::authority::{Authority, evaluate, with_results};
use crate::rig::{Outcome, Rig};

on_both_engines!(
    invalid_points_are_refused,
    short_fingerprints_give_no_wrong_answer,
    counts_do_not_depend_on_the_result,
    counts_do_not_depend_on_the_matrix,
    a_stored_policy_cannot_be_turned_off
);

const FLAGS: &str = "--constant-time --stats";

fn was_held(outcome: &Outcome) -> bool {
    outcome.stderr.contains("deadline")
}

fn all_equal<T: PartialEq>(values: &[T]) -> bool {
    values.iter().all(|value| *value == values[0])
}

/// A reply's time may move by a few ticks of the clock, with the order in which the host's frames come.
#[track_caller]
fn assert_alike(stats: &[Value]) {
    let mut stats = stats.to_vec();
    let times = Vec::from_iter(stats.iter_mut().map(|stats| stats["request_ms"].take().as_f64().unwrap_or(0.0)));
    assert!(all_equal(&stats) && times.iter().all(|ms| (ms - times[0]).abs() < 0.02), "{stats:#?} {times:?}");
}

fn counts_do_not_depend_on_the_result(rig: &Rig) {
    const BOUND: i64 = 1_000_003;
    let results = [0, 1, -1, BOUND, -BOUND, BOUND + 1, -BOUND - 1, 1 << 40];
    let (keys, ciphertext) = with_results(Curve::PAPER, &results, BOUND as u64);
    // The first request builds the table.
    assert_eq!(rig.decrypt(&keys[..1], &ciphertext).results(), [0]);
    let stats = |(key, result): (&Vec<u8>, i64)| {
        let outcome = rig.decrypt_with(FLAGS, &[key], &ciphertext);
        match result.abs() <= BOUND {
            true => assert_eq!(outcome.results(), [result]),
            false => outcome.refused("key 1 gives no result within its bound"),
        }
        assert!(was_held(&outcome));
        outcome.stats()
    };
    let stats: Vec<_> = keys.iter().zip(results).map(stats).collect();
    assert_alike(&stats);
    assert!(!all_equal(
        &[0, 3].map(|i| rig.decrypt_with("--stats", &[&keys[i]], &ciphertext).stats()["table_probes"].clone())
    ));
}

/// A diagonal matrix that is given in full must not take the diagonal's shortcut.
fn counts_do_not_depend_on_the_matrix(rig: &Rig) {
    let mut authority = Authority::new("gofe-bn256".parse().unwrap(), 2, 10);
    let (x, y) = ([3, -4], [5, 6]);
    let ciphertext = authority.encrypt(&x, &y);
    let matrices = [[[0, 0], [0, 0]], [[0, -1], [0, 0]], [[2, 0], [0, 3]], [[-9, 8], [7, -6]]];
    let functions = matrices.map(|rows| Function::dense(&Matrix::from_rows(&rows).unwrap()).unwrap());
    let stats = |flags| {
        functions.each_ref().map(|function| {
            let json = FunctionKey::from_bytes(authority.key(function, 1000)).unwrap().to_json();
            let outcome = rig.decrypt_with(flags, &[json], &ciphertext);
            assert_eq!(outcome.results(), [evaluate(function, &x, &y)]);
            outcome.stats()
        })
    };
    assert!(!all_equal(&stats("--stats").map(|stats| stats["fabric_cycles"].clone())));
    let stats = stats(FLAGS);
    assert_alike(&stats);
}

fn a_stored_policy_cannot_be_turned_off(rig: &Rig) {
    let (keys, ciphertext) = with_results(Curve::PAPER, &[10, -20, 51], 50);
    ["0.key", "1.key"].iter().zip(&keys).for_each(|(name, key)| rig.write(name, key));
    rig.write("data.ct", &ciphertext);
    rig.ask("key put hidden 0.key --constant-time").ok();
    let outcome = rig.ask("key put open 1.key");
    assert!(outcome.ok().is_empty() && outcome.stderr.contains("a key is variable-time"));
    let list = rig.ask("key list");
    let timings: Vec<_> = list.ok().lines().map(|line| line.split('\t').nth(6).unwrap()).collect();
    assert_eq!(timings, ["constant-time", "variable-time"]);
    for (arguments, results, held) in [
        ("--key hidden", &[10][..], true),
        ("--key open --key hidden --key 1.key", &[-20, 10, -20], true),
        ("--key open --constant-time", &[-20], true),
        ("--key open", &[-20], false),
    ] {
        let outcome = rig.ask(&format!("qf decrypt data.ct --stats {arguments}"));
        assert_eq!((&outcome.results()[..], was_held(&outcome)), (results, held), "{arguments}");
    }

    let keys = [Key::Stored("hidden"), Key::File(&keys[2])];
    let reply = rig.client.try_decrypt(&keys, &ciphertext).unwrap();
    assert_eq!(reply.results, [Some(10), None]);
    assert!(matches!(reply.complete(), Err(Error::NoResult { key: 2 })));
}

#[test]
fn a_stored_bound_shows_nothing_of_the_weights() {
    let rig = Rig::on(scotopic_emulator::Engine::Model);
    rig.copy(crate::samples::V1, "");
    for (name, weights) in [("light", "7,0,0"), ("heavy", "7,7,7")] {
        rig.write("f", weights);
        rig.run("qf keygen --master-key master.key --diagonal f --variable-time -o f.key --force").ok();
        for command in ["key put k f.key --constant-time", "set put s f.key f.key --reveal label --quota 1"] {
            rig.ask(command).refused("--result-bound");
        }
        rig.ask(&format!("key put {name} f.key --constant-time --result-bound 4096")).ok();
    }
    let list = rig.ask("key list");
    assert!(all_equal(&Vec::from_iter(list.ok().lines().map(|line| line.split_once('\t').unwrap().1))), "{list:?}");
    assert_eq!(rig.ask("qf decrypt --key light --key heavy data.ct").results(), [42, 294]);
}

#[test]
fn what_the_commands_make_is_constant_time_unless_they_are_told() {
    let rig = Rig::on(scotopic_emulator::Engine::Model).wide();
    for (name, values) in [("x", "3,-4"), ("f", "5,-1"), ("p", "1,1\n0,3")] {
        rig.write(name, values);
    }
    rig.run("qf setup -n 2 --bound 9 --master-key master --public-key public").ok();
    rig.run("qf encrypt --public-key public x -o data.ct").ok();
    rig.run("qf keygen --master-key master --diagonal f --projection p --variable-time -o projected").ok();
    for (flags, held, listed) in [
        ("", true, "1296\t8\tconstant-time"),
        ("--constant-time", true, "1296\t8\tconstant-time"),
        ("--variable-time", false, "486\t-\tvariable-time"),
    ] {
        rig.run(&format!("qf keygen --master-key master --diagonal f {flags} -o f.key --force")).ok();
        rig.ask("key put k f.key").ok();
        assert!(rig.ask("key list").ok().starts_with(&format!("k\tbls12-381\t2\tdiagonal\t{listed}")), "{flags}");
        let mut requests = vec![("--key k", 29), ("--key f.key", 29)];
        if flags != "--constant-time" {
            rig.ask(&format!("set put s projected --projection p --reveal scores {flags}")).ok();
            requests.push(("--set s", 5 - 144));
        }
        for (keys, result) in requests {
            let outcome = rig.ask(&format!("qf decrypt {keys} data.ct --stats"));
            assert_eq!((outcome.results(), was_held(&outcome)), (vec![result], held), "{keys} {flags}");
        }
        rig.run(&format!("paillier database p {flags} -o p.db --force")).ok();
        assert_eq!(
            rig.run("inspect p.db --json").json()["constant_time"].to_string().trim_matches('"'),
            held.to_string()
        );
    }
    rig.ask("set put s projected --projection p --reveal label --quota 1 --variable-time").refused("constant time");
    rig.ask("paillier distances --database p.db x --variable-time").refused("keeps its own policy");
}

fn invalid_points_are_refused(rig: &Rig) {
    let curve = Curve::PAPER;
    // The key's second weight, for the points that are spoilt here, is zero.
    let (keys, ciphertext) = with_results(curve, &[0], 50);
    let start = &ciphertext[..ciphertext.len() - 128];
    for (point, cause) in [(oracle::outside_subgroup(curve), "subgroup"), (vec![1; 128], "not on the curve")] {
        rig.decrypt_with(FLAGS, &keys, [start, &point].concat()).refused(cause);
        assert_eq!(rig.decrypt_with(FLAGS, &keys, &ciphertext).results(), [0]);
    }
}

/// A sweep takes 1,025 steps. With 12 bits of a fingerprint, one or two of them match falsely.
fn short_fingerprints_give_no_wrong_answer(rig: &Rig) {
    const BOUND: i64 = 1 << 20;
    let results = [0, 77_777, -654_321, BOUND, -BOUND, 999, BOUND + 1, 1 << 40];
    let (keys, ciphertext) = with_results(Curve::PAPER, &results, BOUND as u64);
    let keys: Vec<_> = keys.iter().map(|key| Key::File(key)).collect();
    rig.client.build_table(Curve::PAPER.name(), 10, 12).unwrap();
    let reply = rig.client.in_constant_time().try_decrypt(&keys, &ciphertext).unwrap();
    assert_eq!(reply.results, results.map(|result| (result.abs() <= BOUND).then_some(result)));
}
