//! The constant-time policy as a user meets it. The emulator's tests compare instruction traces.

use scotopic_client::{Error, Key};
use scotopic_schemes::qf::{Function, FunctionKey, Matrix};
use scotopic_schemes::{Curve, oracle};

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

fn counts_do_not_depend_on_the_result(rig: &Rig) {
    const BOUND: i64 = 1_000_003;
    let results = [0, 1, -1, BOUND, -BOUND, BOUND + 1, -BOUND - 1, 1 << 40];
    let (keys, ciphertext) = with_results(Curve::default(), &results, BOUND as u64);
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
    assert!(all_equal(&stats), "{stats:#?}");
    assert!(!all_equal(&[0, 3].map(|i| rig.decrypt_with("--stats", &[&keys[i]], &ciphertext).stats())));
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
    assert!(all_equal(&stats), "{stats:#?}");
}

fn a_stored_policy_cannot_be_turned_off(rig: &Rig) {
    let (keys, ciphertext) = with_results(Curve::default(), &[10, -20, 51], 50);
    ["0.key", "1.key"].iter().zip(&keys).for_each(|(name, key)| rig.write(name, key));
    rig.write("data.ct", &ciphertext);
    rig.ask("key put hidden 0.key --constant-time").ok();
    rig.ask("key put open 1.key").ok();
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
        rig.run("qf keygen --master-key master.key --diagonal f -o f.key --force").ok();
        for command in ["key put k f.key --constant-time", "set put s f.key f.key --reveal label --quota 1"] {
            rig.ask(command).refused("--result-bound");
        }
        rig.ask(&format!("key put {name} f.key --constant-time --result-bound 4096")).ok();
    }
    let list = rig.ask("key list");
    assert!(all_equal(&Vec::from_iter(list.ok().lines().map(|line| line.split_once('\t').unwrap().1))), "{list:?}");
    assert_eq!(rig.ask("qf decrypt --key light --key heavy data.ct").results(), [42, 294]);
}

fn invalid_points_are_refused(rig: &Rig) {
    let curve = Curve::default();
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
    let (keys, ciphertext) = with_results(Curve::default(), &results, BOUND as u64);
    let keys: Vec<_> = keys.iter().map(|key| Key::File(key)).collect();
    rig.client.build_table(Curve::default().name(), 10, 12).unwrap();
    let reply = rig.client.in_constant_time().try_decrypt(&keys, &ciphertext).unwrap();
    assert_eq!(reply.results, results.map(|result| (result.abs() <= BOUND).then_some(result)));
}
