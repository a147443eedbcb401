//! Each fuzz target, on its seeds and on seeded damage to them.

use std::panic::catch_unwind;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_fuzz::{TARGETS, Target};

const DAMAGED_INPUTS: usize = 600;

fn damage(bytes: &mut Vec<u8>, rng: &mut ChaCha8Rng) {
    // Headers are at the start, and most of the checks with them.
    let reach = bytes.len().min(*[64, 256, usize::MAX].choose(rng).unwrap());
    let at = rng.gen_range(0..reach);
    match rng.gen_range(0..6) {
        0 => bytes[at] ^= 1 << rng.gen_range(0..8),
        1 => bytes[at] = *b"\0\x01\x7f\x80\xff9-\"".choose(rng).unwrap(),
        2 => bytes.iter_mut().skip(at).take(4).for_each(|byte| *byte = 0xff),
        3 => bytes.insert(at, rng.r#gen()),
        4 if bytes.len() > 1 => _ = bytes.remove(at),
        _ => bytes.truncate(at + 1),
    }
}

fn survives(Target { name, check, seeds }: &Target) {
    let (seeds, mut rng, mut refused) = (seeds(), ChaCha8Rng::seed_from_u64(1), 0);
    seeds.iter().enumerate().for_each(|(index, seed)| assert!(check(seed), "{name} refuses seed {index}"));
    for seed in seeds.iter().cycle().take(DAMAGED_INPUTS) {
        let mut bytes = seed.clone();
        (0..rng.gen_range(1..4)).for_each(|_| damage(&mut bytes, &mut rng));
        let outcome = catch_unwind(|| check(&bytes));
        refused += usize::from(!outcome.unwrap_or_else(|_| panic!("{name} fails on {}", bytes.escape_ascii())));
    }
    assert!(refused > DAMAGED_INPUTS / 10, "{name} refused only {refused}");
}

/// Each has a thread, and so an appliance, of its own.
#[test]
fn every_parser_takes_its_seeds_and_survives_damage_to_them() {
    std::thread::scope(|scope| TARGETS.iter().for_each(|target| _ = scope.spawn(|| survives(target))));
}

#[test]
fn cargo_fuzz_has_every_target() {
    let manifest = include_str!("../targets/Cargo.toml");
    TARGETS.iter().for_each(|target| assert!(manifest.contains(&format!("{{ name = \"{}\"", target.name))));
}
