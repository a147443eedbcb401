//! The routes that need no key.

use num_bigint::{BigInt, BigUint, RandBigInt};
use scotopic_paillier::files::Content::{Ciphertexts, Integers, Nonces, Plaintexts};
use scotopic_simulated::accelerator;

use crate::rig::{Textbook, assert_refused, call, read, residue, scalars, write};

#[test]
fn products_and_powers_hold_up_to_the_widest_modulus() {
    let rng = &mut Textbook::new(64, 0).rng;
    for (config, bits, exponent_bits) in [("small", 2, 3), ("kv260", 1000, 1000), ("zcu102-384", 8192, 70)] {
        let modulus = rng.gen_biguint(bits) | BigUint::from(1u8) << (bits - 1) | BigUint::from(1u8);
        let x = [BigUint::ZERO, &modulus - 1u8, rng.gen_biguint_below(&modulus)];
        let (fabric, file) = (&accelerator(config), write(Integers, &modulus, &x));
        let products = call(fabric, "modular/multiply", None, &[&file, &write(Integers, &modulus, &x[2..])]);
        assert_eq!(read(Integers, products), x.each_ref().map(|value| value * &x[2] % &modulus));
        let by = [BigUint::ZERO, 3u8.into(), rng.gen_biguint(exponent_bits)];
        let powers = call(fabric, "modular/power", None, &[&file, &scalars(&by, exponent_bits as usize, false)]);
        assert_eq!(read(Integers, powers), [0, 1, 2].map(|i| x[i].modpow(&by[i], &modulus)));

        let power = |x: &[u8], by: Vec<u8>| call(fabric, "modular/power", None, &[x, &by]);
        assert_refused(power(&file, scalars(&[1, 2], 2, false)), "wrong_dimension", "3 values");
        assert_refused(power(&file, scalars(&[-1], 2, true)), "bad_value", "unsigned");
        let excess = write(Integers, &modulus, &[BigUint::ZERO, modulus.clone()]);
        assert_refused(power(&excess, scalars(&[1], 2, false)), "bad_value", "value 1 is not below");
    }
}

#[test]
fn encryption_matches_the_textbook_and_draws_a_nonce_for_each_value() {
    let (mut key, fabric) = (Textbook::new(1025, 1), &accelerator("kv260"));
    let (m, nonces) = ([BigUint::ZERO, BigUint::ZERO, &key.n - 1u8], [1u8.into(), &key.n - 1u8, key.random()]);
    let file = write(Plaintexts, &key.n, &m);
    let encrypt = |nonces: &[u8]| call(fabric, "paillier/encrypt", None, &[&file, nonces]);
    let known = read(Ciphertexts, encrypt(&write(Nonces, &key.n, &nonces)));
    assert_eq!(known, [0, 1, 2].map(|i| key.encrypt_with(&m[i], &nonces[i])));
    for nonce in [BigUint::ZERO, key.q.clone()] {
        assert_refused(encrypt(&write(Nonces, &key.n, &[nonce])), "bad_value", "nonce");
    }
    let fresh = read(Ciphertexts, encrypt(&[]));
    assert!(key.decrypt(&fresh) == m && fresh[0] != fresh[1]);
    let again = read(Ciphertexts, call(fabric, "paillier/rerandomise", None, &[&key.file(&fresh)]));
    assert!(key.decrypt(&again) == m && again.iter().all(|c| !fresh.contains(c)));
}

#[test]
fn sums_and_products_decrypt_to_the_plaintext_ones() {
    let (mut key, fabric) = (Textbook::new(1024, 2), &accelerator("zcu102-384"));
    let (x, y) = ([5i64, -7, 0, 1 << 40, -3], [-256i64, 255, 9, -1, 0, 1, 2, 3, 4, 5]);
    let ciphertexts = key.encrypt(&x);
    let file = key.file(&ciphertexts);
    let expect = |target, other: &[u8], expected: &[i64]| {
        let found = read(Ciphertexts, call(fabric, target, None, &[&file, other]));
        assert_eq!(key.decrypt(&found), Vec::from_iter(expected.iter().map(|&value| residue(value, &key.n))));
        found
    };
    let doubled = expect("paillier/add", &file, &x.map(|x| 2 * x));
    assert_ne!(doubled, expect("paillier/add rerandomise=true", &file, &x.map(|x| 2 * x)));
    expect("paillier/add", &write(Plaintexts, &key.n, &[&key.n - 2u8]), &x.map(|x| x - 2));
    expect("paillier/multiply", &scalars(&y[..5], 8, true), &[0, 1, 2, 3, 4].map(|i| x[i] * y[i]));
    expect("paillier/multiply", &scalars(&[77], 7, false), &x.map(|x| 77 * x));
    let dots: Vec<i64> = y.chunks(5).map(|row| row.iter().zip(x).map(|(y, x)| x * y).sum()).collect();
    expect("paillier/dot", &scalars(&y, 8, true), &dots);
    expect("paillier/dot", &scalars(&y[5..], 3, false), &dots[1..]);
    assert_refused(call(fabric, "paillier/dot", None, &[&file, &scalars(&y[..7], 8, true)]), "wrong_dimension", "7");
    let other = write(Ciphertexts, &(&key.n + 2u8), &ciphertexts);
    assert_refused(call(fabric, "paillier/add", None, &[&file, &other]), "wrong_key", "moduli");
}

#[test]
fn every_route_refuses_a_bad_ciphertext() {
    let (mut key, fabric) = (Textbook::new(1024, 2), &accelerator("small"));
    let good = key.encrypt(&[1]).remove(0);
    let (single, minus_one) = (key.file(std::slice::from_ref(&good)), BigInt::from(-1));
    for (bad, cause) in key.bad_ciphertexts() {
        let file = key.file(&[good.clone(), bad]);
        let (unsigned, signed) = (scalars(&[1, 0], 1, false), scalars(&[minus_one.clone(), BigInt::ZERO], 1, true));
        let requests: [(_, [&[u8]; 2]); 7] = [
            ("paillier/add", [&file, &single]),
            ("paillier/add", [&single, &file]),
            ("paillier/multiply", [&file, &unsigned]),
            ("paillier/multiply", [&file, &signed]),
            ("paillier/dot", [&file, &unsigned]),
            ("paillier/dot", [&file, &signed]),
            ("paillier/rerandomise", [&file, &[]]),
        ];
        for (path, files) in requests {
            assert_refused(call(fabric, path, None, &files), "bad_ciphertext", cause);
        }
    }
}
