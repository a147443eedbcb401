//! Requests that must succeed.

use rand::Rng;
use scotopic_protocol::limits::MAX_KEYS;
use scotopic_protocol::{CiphertextView, KeyView};
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, Function, Matrix};

use crate::authority::{Authority, evaluate, with_results};
use crate::rig::{Rig, narrow_curves};

on_both_engines!(
    extreme_weights,
    stored_keys,
    stats_are_the_last_line;
    long: every_form_of_function, infinity_in_keys_and_ciphertexts, the_most_keys_in_one_request
);

#[track_caller]
fn in_both_timings(rig: &Rig, keys: &[impl AsRef<[u8]>], ciphertext: &[u8], expected: &[i64]) {
    for flags in ["", "--constant-time"] {
        assert_eq!(rig.decrypt_with(flags, keys, ciphertext).results(), expected, "{flags}");
    }
}

fn check(rig: &Rig, authority: &mut Authority, functions: &[Function], [x, y]: [&[i64]; 2], bound: u64) {
    let keys: Vec<_> = functions.iter().map(|function| authority.key(function, bound)).collect();
    let expected: Vec<_> = functions.iter().map(|function| evaluate(function, x, y)).collect();
    in_both_timings(rig, &keys, &authority.encrypt(x, y), &expected);
}

fn every_form_of_function(rig: &Rig) {
    for (curve, n) in narrow_curves().into_iter().zip([7, 13, 5]) {
        let mut authority = Authority::new(curve, n, 2);
        let mut vector = || -> Vec<i64> { (0..n).map(|_| authority.rng.gen_range(-40..=40)).collect() };
        let (x, y, diagonal) = (vector(), vector(), vector());
        let rows: Vec<_> = (0..n).map(|_| vector()).collect();
        let functions = [
            Function::dense(&Matrix::from_rows(&rows).unwrap()),
            Function::diagonal(&diagonal),
            Function::sparse(n, [(0, n - 1, 3), (n - 1, 0, -5), (2, 2, 1), (3, 2, 1)]),
            Function::sparse(n, [(1, 4, -1)]),
        ];
        check(rig, &mut authority, &functions.map(Result::unwrap), [&x, &y], 1 << 24);
    }
}

fn extreme_weights(rig: &Rig) {
    let functions = [
        Function::diagonal(&[i32::MAX, i32::MIN]),
        Function::sparse(2, [(0, 1, i32::MIN), (1, 1, i32::MAX)]),
        Function::sparse(2, [(0, 0, i32::MAX), (1, 0, -i32::MAX)]),
    ];
    check(rig, &mut Authority::new(Curve::PAPER, 2, 3), &functions.map(Result::unwrap), [&[3, 3], &[5, 5]], 100);
}

/// Projection makes the special cases: a row of zeros gives infinity, and equal or opposite rows
/// give points whose sum is a doubling or infinity.
fn infinity_in_keys_and_ciphertexts(rig: &Rig) {
    for curve in narrow_curves() {
        let mut authority = Authority::new(curve, 2, 4);
        let matrix = Matrix::from_rows(&[[0, 0], [1, 2], [1, 2], [-1, -2]]).unwrap();
        let full = Ciphertext::from_bytes(authority.encrypt(&[3, 4], &[5, -6])).unwrap();
        let projected = full.project(&matrix).unwrap();
        authority.master = authority.master.project(&matrix).unwrap();
        let functions = [
            Function::diagonal(&[0; 4]),
            Function::diagonal(&[9, 0, 0, 0]),
            Function::diagonal(&[0, 1, -1, 0]),
            Function::diagonal(&[9, 1, 1, 1]),
            Function::sparse(4, []),
            Function::sparse(4, [(0, 1, 2), (1, 0, 3), (2, 3, 1)]),
            Function::sparse(4, [(1, 1, 1), (2, 1, 1)]),
            Function::sparse(4, [(1, 2, 1), (3, 2, 1)]),
        ]
        .map(Result::unwrap);
        let keys = functions.each_ref().map(|function| authority.key(function, 1000));
        assert_eq!(KeyView::parse(&keys[0]).unwrap().point(), [0; 128]);
        assert_eq!(projected.view().coordinates().next().unwrap().b, [[0; 128]; 2]);
        let expected = functions.map(|function| evaluate(&function, &[0, 11, 11, -11], &[0, -7, -7, 7]));
        in_both_timings(rig, &keys, projected.as_bytes(), &expected);

        let mut nothing = projected.as_bytes().to_vec();
        let points = CiphertextView::parse(&nothing).unwrap().points().len();
        nothing.iter_mut().rev().take(points).for_each(|byte| *byte = 0);
        in_both_timings(rig, &[&keys[3], &keys[5]], &nothing, &[0, 0]);
    }
}

fn the_most_keys_in_one_request(rig: &Rig) {
    let results: Vec<_> = (0..=MAX_KEYS as i64).map(|i| 37 * i - 2000).collect();
    let (keys, ciphertext) = with_results(Curve::PAPER, &results, 4000);
    rig.decrypt(&keys, &ciphertext).refused("the number of keys is 129");
    assert_eq!(rig.decrypt(&keys[1..], &ciphertext).results(), results[1..]);
}

fn stored_keys(rig: &Rig) {
    let (keys, ciphertext) = with_results(Curve::PAPER, &[10, -20, 30], 50);
    ["0.key", "1.key", "2.key"].iter().zip(&keys).for_each(|(name, key)| rig.write(name, key));
    rig.write("data.ct", ciphertext);
    rig.ask("key put first 0.key").ok();
    rig.ask("key put second 1.key").ok();
    assert_eq!(
        rig.ask("qf decrypt data.ct --key second --key 2.key --key first --key second").results(),
        [-20, 30, 10, -20]
    );

    let id = KeyView::parse(&keys[0]).unwrap().header().setup;
    let line = |name| format!("{name}\tbn254-beuchat\t2\tdiagonal\t50\t-\tvariable-time\t{id}\n");
    assert_eq!(rig.ask("key list").ok(), line("first") + &line("second"));
    rig.ask("key put first 2.key").ok();
    rig.ask("key delete second").ok();
    rig.ask("key delete second").refused("second");
    rig.ask("qf decrypt data.ct --key second").refused("second");
    assert_eq!(rig.ask("qf decrypt data.ct --key first").results(), [30]);
}

fn stats_are_the_last_line(rig: &Rig) {
    let (keys, ciphertext) = with_results(Curve::PAPER, &[-7], 50);
    rig.write("a.key", &keys[0]);
    rig.write("a.ct", ciphertext);
    let outcome = rig.ask("qf decrypt --key a.key a.ct --stats");
    assert_eq!(outcome.results(), [-7]);
    let stats = outcome.stats();
    assert_eq!((stats["engine"].as_str(), stats.as_object().unwrap().len()), (Some(&*rig.engine.to_string()), 8));
    assert_eq!((&stats["curve"], &stats["constant_time"]), (&Curve::PAPER.name().into(), &false.into()));
    assert_eq!(stats["request_ms"].is_number(), stats["engine"] == "rtl");
    let [cycles, probes] = ["fabric_cycles", "table_probes"].map(|name| stats[name].as_f64().unwrap());
    assert!(cycles > 1000.0 && probes > 0.0, "{stats}");
    let derived = stats["firmware_instructions"].as_f64().map(|count| cycles / 210e3 + count / 1.2e6 + probes * 150e-6);
    assert_eq!(derived.is_some(), stats["engine"] == "rtl");
    assert!((stats["device_ms"].as_f64().unwrap_or(0.0) - derived.unwrap_or(0.0)).abs() < 1e-9, "{stats}");
}
