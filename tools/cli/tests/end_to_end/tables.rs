//! Discrete-logarithm tables, from the host and from the cores.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;
use scotopic_client::Key;
use scotopic_quadratic::table::MAX_FINGERPRINT_BITS;
use scotopic_schemes::Curve;

use crate::authority::with_results;
use crate::rig::{Rig, narrow_curves};

on_both_engines!(
    short_fingerprints_give_no_wrong_answer,
    a_result_beyond_the_tables_reach_is_refused;
    long: bad_table_files_are_refused, a_table_file_serves_its_whole_range
);

/// The ends of the table, of a giant step and of the range, in both signs.
fn edges(bits: u32) -> Vec<i64> {
    let n = 1 << bits;
    [0, 1, n - 1, n, 2 * n - 2, 2 * n - 1, 2 * n, 3 * n - 1, n * n - 1, n * n]
        .into_iter()
        .flat_map(|v| [v, -v])
        .collect()
}

fn a_table_file_serves_its_whole_range(rig: &Rig) {
    for curve in narrow_curves() {
        rig.run(&format!("table build --curve {curve} --bits 13 -o {curve}.table")).ok();
        rig.ask(&format!("table load {curve}.table")).ok();
        let (keys, ciphertext) = with_results(curve, &edges(13), 1 << 26);
        assert_eq!(rig.decrypt(&keys, ciphertext).results(), edges(13));
    }
    rig.ask("table delete bn254-beuchat").ok();
    assert_eq!(rig.ask("table list").ok(), "alt-bn128\t13\t34\ngofe-bn256\t13\t34\n");
}

fn short_fingerprints_give_no_wrong_answer(rig: &Rig) {
    const BOUND: i64 = 1 << 18;
    let curve = Curve::PAPER;
    let mut rng = ChaCha20Rng::seed_from_u64(9);
    let mut results: Vec<_> = (0..6).map(|_| rng.gen_range(-BOUND..=BOUND)).collect();
    results.extend([0, BOUND, -BOUND, BOUND + 1, 1 << 40]);
    let (keys, ciphertext) = with_results(curve, &results, BOUND as u64);
    let (inside, outside) = keys.split_at(9);
    let cycles = || {
        let keys: Vec<_> = inside.iter().map(|key| Key::File(key)).collect();
        let reply = rig.client.decrypt(&keys, &ciphertext).unwrap();
        assert_eq!(reply.results, results[..9]);
        outside.iter().for_each(|key| rig.decrypt(&[key], &ciphertext).refused("bound"));
        reply.stats.fabric_cycles
    };
    let without_collisions = cycles();
    // A bucket holds about six entries, so with four bits each, a third of the probes match one.
    rig.client.build_table(curve.name(), 12, 4).unwrap();
    assert!(cycles() > without_collisions, "no false match was put to the cores");
    rig.run("table build --curve bn254-beuchat --bits 12 --fingerprint-bits 4 -o short.table").ok();
    rig.ask("table load short.table").ok();
    assert!(cycles() > without_collisions, "no false match was put to the cores");
    assert_eq!(rig.ask("table list").ok(), "bn254-beuchat\t12\t4\n");
}

fn bad_table_files_are_refused(rig: &Rig) {
    // Large enough that a refusal can come in mid-upload.
    rig.run("table build --curve bn254-beuchat --bits 18 -o good.table").ok();
    let good = rig.read("good.table");
    let (keys, ciphertext) = with_results(Curve::PAPER, &[-123_456], 1 << 20);
    let succeeds = || assert_eq!(rig.decrypt(&keys, &ciphertext).results(), [-123_456]);
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 4], &good[at + 1..]].concat();
    for (file, cause) in [
        (flipped(good.len() / 2), "damaged"),
        (flipped(good.len() - 1), "damaged"),
        (good[..good.len() - 1].to_vec(), "bytes"),
        ([&good[..], &[0]].concat(), "bytes"),
        (flipped(0), "not a"),
        (ciphertext.clone(), "not a"),
    ] {
        rig.write("bad.table", file);
        rig.ask("table load bad.table").refused(cause);
        assert!(rig.client.tables().unwrap().iter().all(|table| table.bits != 18));
        succeeds();
    }
    let refusal = rig.client.put_table("gofe-bn256", &good[..], good.len() as u64).unwrap_err().to_string();
    assert!(refusal.contains("refused") && refusal.contains("bn254-beuchat"), "{refusal}");
    rig.ask("table load good.table").ok();
    succeeds();

    rig.run("table build --curve gofe-bn256 --bits 12 -o other.table").ok();
    let private = format!("qf decrypt --key request-0.key request.ct --engine {}", rig.engine);
    rig.run(&format!("{private} --table other.table")).refused("gofe-bn256");
    assert_eq!(rig.run(&format!("{private} --table other.table --table good.table")).results(), [-123_456]);
}

fn a_result_beyond_the_tables_reach_is_refused(rig: &Rig) {
    rig.client.build_table(Curve::PAPER.name(), 8, MAX_FINGERPRINT_BITS).unwrap();
    let (keys, ciphertext) = with_results(Curve::PAPER, &[-1 << 16, (1 << 16) + 1], 1 << 54);
    rig.decrypt(&keys, &ciphertext).refused("needs a table of 2^27 entries");
    assert_eq!(rig.decrypt(&keys[..1], &ciphertext).results(), [-1 << 16]);
}
