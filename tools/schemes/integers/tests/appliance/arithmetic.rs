use num_bigint::{BigUint, RandBigInt};
use rand::Rng;
use scotopic_compute::Accelerator;
use scotopic_integers::files::{Integer, MAX_OPERAND_BITS, Plaintext};

use crate::{CONFIGS, accelerator, assert_refused, post, seeded};

/// The most bits that fill half of the largest transform, and the bits of a chunk.
const BLOCK: u64 = 8192 * 216;
const CHUNK: u64 = 128 * 216;

fn file(integer: &BigUint) -> Vec<u8> {
    Integer(&integer.to_bytes_le()).write().unwrap()
}

fn apply(fabric: &Accelerator, route: &str, a: &BigUint, b: &BigUint) -> BigUint {
    let reply = post(fabric, route, None, [file(a), file(b)].concat()).unwrap();
    BigUint::from_bytes_le(Integer::parse(&reply).unwrap().0)
}

fn ones(bits: u64) -> BigUint {
    (BigUint::from(1u8) << bits) - 1u8
}

#[track_caller]
fn check_product(fabric: &Accelerator, a: &BigUint, b: &BigUint) {
    assert!(apply(fabric, "integers/multiply", a, b) == a * b, "{} by {} bits", a.bits(), b.bits());
}

/// The dividend is made from its remainder, since long division is slow.
#[track_caller]
fn check_remainder(fabric: &Accelerator, quotient: &BigUint, modulus: &BigUint, remainder: &BigUint) {
    let found = apply(fabric, "integers/reduce", &(quotient * modulus + remainder), modulus);
    assert!(found == *remainder, "a quotient of {} bits, and a modulus of {}", quotient.bits(), modulus.bits());
}

#[test]
fn products_are_exact_on_each_side_of_every_change_of_method() {
    let rng = &mut seeded();
    let sizes = [
        (1, 1),
        (2688, 2688),
        (2689, 2689),
        (64, CHUNK),
        (2688, 17 * CHUNK + 1),
        (110_592, 110_592),
        (110_593, 110_592),
    ];
    for fabric in CONFIGS.map(accelerator) {
        for (a, b) in sizes {
            check_product(&fabric, &ones(a), &ones(b));
            check_product(&fabric, &rng.gen_biguint(b), &rng.gen_biguint(a));
            check_product(&fabric, &(ones(a) + 1u8), &BigUint::ZERO);
        }
    }
}

#[test]
fn products_of_millions_of_bits_are_exact() {
    let rng = &mut seeded();
    for config in ["zcu102", "zcu102-384"] {
        let fabric = &accelerator(config);
        check_product(fabric, &rng.gen_biguint(1 << 20), &rng.gen_biguint(1 << 20));
        check_product(fabric, &ones(BLOCK), &ones(BLOCK));
        check_product(fabric, &rng.gen_biguint(BLOCK + 64), &rng.gen_biguint(BLOCK + 64));
    }
    check_product(&accelerator("small"), &ones(3000), &ones(2 * BLOCK + 1));
    // The carries pass from one batch to the next.
    check_product(&accelerator("kv260"), &ones(64), &ones(600 * CHUNK));
}

#[test]
fn remainders_are_exact_at_both_ends_of_their_range() {
    let rng = &mut seeded();
    let sizes = [(1, 1), (200, 1), (0, 300), (52, 64), (53, 65), (2680, CHUNK - 2), (3000, 100), (40_000, CHUNK - 1)];
    for (fabric, sizes) in CONFIGS.map(accelerator).into_iter().zip([&sizes[..], &sizes, &sizes[..6], &sizes[..6]]) {
        for &(quotient, bits) in sizes {
            let power = ones(bits - 1) + 1u8;
            for modulus in [ones(bits), rng.gen_biguint(bits) | &power, power] {
                check_remainder(&fabric, &ones(quotient), &modulus, &(&modulus - 1u8));
                check_remainder(&fabric, &rng.gen_biguint(quotient), &modulus, &BigUint::ZERO);
            }
        }
    }
    let fabric = &accelerator("zcu102");
    for _ in 0..200 {
        let [dividend, modulus] = [1500, 700].map(|most| (rng.gen_range(0..most), rng.gen_biguint(most)));
        let (dividend, modulus) = (dividend.1 >> dividend.0, (modulus.1 >> modulus.0) + 1u8);
        assert_eq!(apply(fabric, "integers/reduce", &dividend, &modulus), &dividend % &modulus);
    }
}

#[test]
fn a_remainder_of_a_million_bits_is_exact() {
    let (rng, bits) = (&mut seeded(), 1 << 20);
    let modulus = rng.gen_biguint(bits);
    check_remainder(&accelerator("zcu102"), &rng.gen_biguint(bits), &modulus, &rng.gen_biguint_below(&modulus));
}

#[test]
#[ignore = "takes most of a minute"]
fn long_run_the_largest_operands_give_exact_results() {
    let (rng, bits, fabric) = (&mut seeded(), MAX_OPERAND_BITS as u64, &accelerator("zcu102"));
    let (a, ones) = (rng.gen_biguint(bits), ones(bits));
    assert!(apply(fabric, "integers/multiply", &a, &ones) == (&a << bits) - &a);
    let modulus = rng.gen_biguint(bits / 2);
    let quotient = self::ones(bits / 2 - 1);
    let dividend = (&modulus << quotient.bits()) - 1u8;
    assert!(apply(fabric, "integers/reduce", &dividend, &modulus) == modulus - 1u8);
}

#[test]
fn bad_operands_are_refused() {
    let (fabric, two) = (&accelerator("small"), file(&2u8.into()));
    let (zero, long) = (Integer(&[0; 40]).write().unwrap(), file(&ones(MAX_OPERAND_BITS as u64 + 1)));
    assert_refused(post(fabric, "integers/reduce", None, [&two[..], &zero].concat()), "the modulus is zero");
    for route in ["integers/multiply", "integers/reduce"] {
        for (files, cause) in [
            (vec![&long[..], &two], "length in bytes is 4194305, outside the limits of 1 to 4194304"),
            (vec![&two, &long], "length in bytes is 4194305"),
            (vec![&two], "it has one"),
            (vec![&two, &two, &two], "unexpected bytes follow"),
            (vec![&two, &Plaintext(&[1]).write().unwrap()], "this is a plain-bits file"),
        ] {
            assert_refused(post(fabric, route, None, files.concat()), cause);
        }
    }
}
