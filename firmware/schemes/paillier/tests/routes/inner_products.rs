//! Multi-input inner products. The secrets here are short, which changes no formula.

use std::rc::Rc;

use num_bigint::{BigInt, BigUint, RandBigInt};
use rand::Rng;
use scotopic_compute::{Accelerator, Key};
use scotopic_paillier::files::{Content, EncryptionKey, FunctionKey, MaskSource, Scalars, UserCiphertext};
use scotopic_protocol::SetupId;
use scotopic_simulated::accelerator;

use crate::rig::{Packed, Textbook, assert_refused, call, load, read, residue, unpack, write};

const SETUP: SetupId = SetupId([1; 16]);

struct Round {
    key: Textbook,
    decryptor: Rc<Key>,
    ciphertexts: Vec<Vec<u8>>,
    expected: BigUint,
}

fn round(fabric: &Accelerator, users: usize, weights: &[i32]) -> Round {
    let (mut key, l, length) = (Textbook::new(1024, 8), (BigUint::from(1u8) << 127) + 45u8, weights.len() / users);
    let (n, mask_modulus, g) =
        (Packed::one(&key.n), Packed::one(&l), key.random().modpow(&(&key.n * 2u8), &key.square));
    let (n, mask_modulus) = (n.integer(), mask_modulus.integer());
    let (mut ciphertexts, mut exponents, mut mask, mut result) = (Vec::new(), Vec::new(), BigInt::ZERO, BigInt::ZERO);
    for (user, y) in weights.chunks(length).enumerate() {
        let dot = |values: &[BigUint]| {
            values.iter().zip(y).map(|(value, &y)| BigInt::from(value.clone()) * y).sum::<BigInt>()
        };
        let mut draw = |bits| Vec::from_iter((0..length).map(|_| key.rng.gen_biguint(bits)));
        let (s, u, x) = (draw(100), draw(127), draw(127));
        let bases = Vec::from_iter([g.clone()].into_iter().chain(s.iter().map(|s| g.modpow(s, &key.square))));
        let (bases, masks) = (Packed::of(&bases), Packed::of(&u));
        let (bases, masks) = (bases.integers(), MaskSource::Fixed(masks.integers()));
        let file =
            EncryptionKey { setup: SETUP, user, users, bound: 1, n, mask_modulus, bases, masks }.write().unwrap();
        let stored = load(fabric, file).unwrap();
        let ciphertext = call(fabric, "mife/encrypt", Some(&stored), &[&write(Content::Integers, &l, &x)]).unwrap();

        let elements = unpack(UserCiphertext::parse(&ciphertext).unwrap().elements);
        let element =
            |j: usize| ((&x[j] + &u[j]) % &l * &key.n + 1u8) * elements[0].modpow(&s[j], &key.square) % &key.square;
        assert!(elements[0].bits() > 2000 && elements[1..] == Vec::from_iter((0..length).map(element)));
        ciphertexts.push(ciphertext);
        exponents.push(dot(&s));
        (mask, result) = (mask + dot(&u), result + dot(&x));
    }
    let bits = exponents.iter().map(BigInt::bits).max().unwrap().max(1) as usize;
    let (mask, exponents) = (Packed::one(&residue(mask, &l)), Packed::of(&exponents));
    let (mask, exponents) = (mask.integer(), Scalars { bits, signed: true, values: exponents.integers() });
    let weights: &Vec<_> = &weights.iter().map(|weight| weight.to_le_bytes()).collect();
    let file = FunctionKey { setup: SETUP, round: 0, n, mask_modulus, mask, exponents, weights }.write().unwrap();
    Round { key, decryptor: load(fabric, file).unwrap(), ciphertexts, expected: residue(result, &l) }
}

#[test]
fn any_shape_and_any_weights_give_the_inner_product() {
    let rng = &mut Textbook::new(64, 0).rng;
    let random = Vec::from_iter((0..18).map(|_| rng.gen_range(-128..128)));
    let cases: [(_, _, &[i32]); 5] = [
        ("small", 1, &[0]),
        ("small", 1, &[-5, -5]),
        ("kv260", 2, &[i32::MIN, i32::MAX, 0, 1]),
        ("zcu102-384", 3, &[700, 701, 900]),
        ("zcu102", 9, &random),
    ];
    for (config, users, weights) in cases {
        let fabric = &accelerator(config);
        let Round { decryptor, ciphertexts, expected, .. } = round(fabric, users, weights);
        let files = Vec::from_iter(ciphertexts.iter().rev().map(Vec::as_slice));
        assert_eq!(read(Content::Integers, call(fabric, "mife/decrypt", Some(&decryptor), &files)), [expected]);
    }
}

#[test]
fn wrong_sets_of_ciphertexts_are_refused() {
    let fabric = &accelerator("small");
    let Round { key, decryptor, ciphertexts, .. } = round(fabric, 2, &[3, 4, 5, 0]);
    let with_first = |others: &[u8]| call(fabric, "mife/decrypt", Some(&decryptor), &[&ciphertexts[0], others]);
    assert_refused(with_first(&[]), "missing_user", "user 1");
    assert_refused(with_first(&ciphertexts[0]), "wrong_dimension", "twice");
    let second = UserCiphertext::parse(&ciphertexts[1]).unwrap();
    assert_refused(with_first(&UserCiphertext { user: 2, ..second }.write().unwrap()), "wrong_dimension", "beyond");
    let foreign = UserCiphertext { setup: SetupId([2; 16]), ..second };
    assert_refused(with_first(&foreign.write().unwrap()), "wrong_key", "set-up");
    assert_refused(with_first(&UserCiphertext { round: 1, ..second }.write().unwrap()), "wrong_round", "of round 1");
    let changed =
        |elements: &[BigUint]| UserCiphertext { elements: Packed::of(elements).integers(), ..second }.write().unwrap();
    let own = unpack(second.elements);
    assert_refused(with_first(&changed(&own[..2])), "wrong_dimension", "1 values");
    assert_refused(with_first(&changed(&[&own[1..], &own[..1]].concat())), "bad_ciphertext", "not made with");
    // The last has a weight of zero.
    for ((bad, cause), place) in key.bad_ciphertexts().into_iter().flat_map(|bad| [(bad.clone(), 0), (bad, 2)]) {
        let mut elements = own.clone();
        elements[place] = bad;
        assert_refused(with_first(&changed(&elements)), "bad_ciphertext", cause);
    }
}
