//! Distances in every mode.

use num_bigint::BigUint;
use rand::Rng;
use scotopic_paillier::files::{Database, DistanceReply, Masks, fingerprint};
use scotopic_simulated::accelerator;

use crate::rig::{Packed, Textbook, assert_refused, call, load, unpack};

const SEED: &[u8; 32] = &[7; 32];

fn database(key: &Textbook, values: &[u32], columns: usize, bits: usize) -> Vec<u8> {
    let recipients = &[fingerprint(Packed::one(&key.n).integer())];
    let values: &Vec<_> = &values.iter().map(|value| value.to_le_bytes()).collect();
    Database { columns, bits, constant_time: false, decimals: 0, offset: 0, names: "", seed: SEED, recipients, values }
        .write()
        .unwrap()
}

fn query(key: &mut Textbook, x: &[u32]) -> Vec<BigUint> {
    let norm: i128 = x.iter().map(|&x| i128::from(x).pow(2)).sum();
    key.encrypt(&Vec::from_iter(x.iter().map(|&x| -2 * i128::from(x)).chain([norm])))
}

fn open(key: &Textbook, reply: &[u8]) -> Vec<BigUint> {
    let reply = DistanceReply::parse(reply).unwrap();
    let masks = reply.nonce.map(|nonce| Masks::new(SEED, nonce, reply.n));
    let slots = |sum: BigUint| {
        let mask = masks.as_ref().map_or(BigUint::ZERO, |masks| BigUint::from_bytes_le(&masks.draw()) % &key.n);
        assert_eq!(mask.bits() > 900, reply.nonce.is_some());
        let (packed, range) = ((sum + &key.n - mask) % &key.n, BigUint::from(1u8) << reply.slot_bits);
        let slot =
            move |i| if reply.slot_bits == 0 { packed.clone() } else { (&packed >> (i * reply.slot_bits)) % &range };
        (0..DistanceReply::slots(reply.n, reply.slot_bits)).map(slot)
    };
    key.decrypt(&unpack(reply.ciphertexts)).into_iter().flat_map(slots).take(reply.rows).collect()
}

#[test]
fn every_mode_gives_the_plaintext_distances() {
    let (mut key, fabric) = (Textbook::new(1024, 6), &accelerator("kv260"));
    let mut values: Vec<u32> = (0..17 * 3).map(|_| key.rng.r#gen()).collect();
    values[..6].copy_from_slice(&[u32::MAX, 0, u32::MAX, 0, u32::MAX, 0]);
    let (x, stored) = (&values[..3], load(fabric, database(&key, &values, 3, 32)).unwrap());
    let distance = |row: &[u32]| row.iter().zip(x).map(|(v, x)| BigUint::from(v.abs_diff(*x)).pow(2)).sum();
    let (expected, query): (Vec<BigUint>, _) = (values.chunks(3).map(distance).collect(), query(&mut key, x));
    let replies = [
        "distances/squared deterministic=true",
        "distances/squared deterministic=true constant_time=true",
        "distances/squared",
        "distances/squared slot_bits=66",
        "distances/squared masked=true",
        "distances/squared masked=true slot_bits=300",
    ]
    .map(|target| call(fabric, target, Some(&stored), &[&key.file(&query)]).unwrap());
    replies.iter().for_each(|reply| assert_eq!(open(&key, reply), expected));
    assert!(replies[0] == replies[1] && replies[0] != replies[2]);
}

#[test]
fn in_constant_time_the_rows_change_no_cycle() {
    let mut key = Textbook::new(1024, 6);
    let query = query(&mut key, &[1, 2]);
    let cycles = |target, values: [u32; 4]| {
        let fabric = &accelerator("small");
        let stored = load(fabric, database(&key, &values, 2, 8)).unwrap();
        call(fabric, target, Some(&stored), &[&key.file(&query)]).unwrap();
        fabric.counts().fabric_cycles
    };
    for (target, is_constant) in [
        ("distances/squared constant_time=true", true),
        ("distances/squared masked=true", true),
        ("distances/squared", false),
    ] {
        assert_eq!(cycles(target, [0; 4]) == cycles(target, [255, 17, 3, 128]), is_constant, "{target}");
    }
}

#[test]
fn wrong_queries_are_refused() {
    let (mut key, fabric) = (Textbook::new(1024, 6), &accelerator("small"));
    let (stored, query) = (load(fabric, database(&key, &[1, 2], 2, 8)).unwrap(), query(&mut key, &[1, 2]));
    let ask = |target, file: Vec<u8>| call(fabric, target, Some(&stored), &[&file]);
    assert_refused(ask("distances/squared", key.file(&query[1..])), "wrong_dimension", "needs 3");
    assert_refused(ask("distances/squared slot_bits=16", key.file(&query)), "bad_value", "from 17 to 1023");
    assert_refused(ask("distances/squared slot_bits=1024", key.file(&query)), "bad_value", "from 17 to 1023");
    assert_refused(
        ask("distances/squared masked=true deterministic=true", key.file(&query)),
        "bad_parameter",
        "masked",
    );
    assert_refused(
        ask("distances/squared masked=true", Textbook::new(1024, 7).file(&query)),
        "forbidden",
        "recipients",
    );
    for (bad, cause) in key.bad_ciphertexts() {
        assert_refused(ask("distances/squared", key.file(&[&query[..2], &[bad]].concat())), "bad_ciphertext", cause);
    }
}
