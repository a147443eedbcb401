//! Decryption, with and without faults.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_compute::Accelerator;
use scotopic_compute::fabric::Fabric;
use scotopic_isa::{Beat, Config};
use scotopic_paillier::files::Content::Plaintexts;
use scotopic_simulated::{Simulated, Tap, Tapped, accelerator};

use crate::rig::{Textbook, assert_refused, call, load, read};

const DECRYPT: &str = "paillier/decrypt";

fn mersenne(bits: usize) -> BigUint {
    (BigUint::from(1u8) << bits) - 1u8
}

#[test]
fn keys_of_any_size_and_balance_decrypt() {
    let keys = [
        ("small", Textbook::new(1024, 3)),
        ("zcu102-384", Textbook::new(1537, 4)),
        ("zcu102", Textbook::of(mersenne(521), mersenne(3217))),
    ];
    for (config, mut key) in keys {
        let fabric = &accelerator(config);
        let (stored, m) = (load(fabric, key.private_key()).unwrap(), [&key.n - 1u8, key.p.clone(), key.random()]);
        let ciphertexts = [key.encrypt(&m), vec![1u8.into(), &key.square - 1u8]].concat();
        let found = read(Plaintexts, call(fabric, DECRYPT, Some(&stored), &[&key.file(&ciphertexts)]));
        assert_eq!(found, [&m[..], &[BigUint::ZERO, BigUint::ZERO]].concat());
    }
}

#[test]
fn bad_keys_and_ciphertexts_are_named() {
    let (key, fabric) = (Textbook::new(1024, 3), &accelerator("small"));
    let stored = load(fabric, key.private_key()).unwrap();
    for (bad, cause) in key.bad_ciphertexts() {
        assert_refused(call(fabric, DECRYPT, Some(&stored), &[&key.file(&[bad])]), "bad_ciphertext", cause);
    }
    let other = Textbook::new(1024, 4);
    assert_refused(call(fabric, DECRYPT, Some(&stored), &[&other.file(&[1u8.into()])]), "wrong_key", "moduli");
    for q in [key.p.clone(), &key.q * 3u8] {
        assert_refused(load(fabric, Textbook::of(key.p.clone(), q).private_key()), "bad_key", "different primes");
    }
    for q in [other.q, &key.q * &key.q] {
        let mismatched = Textbook { q, ..Textbook::of(key.p.clone(), key.q.clone()) };
        assert_refused(load(fabric, mismatched.private_key()), "bad_key", "multiply");
    }
}

type Change = Box<dyn FnMut(&mut [u64])>;

/// Lets a closure change each transfer to or from the fabric.
#[derive(Default)]
struct Faulty(Option<Change>);

fn faulty() -> Accelerator {
    Accelerator::new(Tapped::<Faulty>::new(Config::named("small").unwrap()))
}

fn disturb(fabric: &Accelerator, change: impl FnMut(&mut [u64]) + 'static) {
    fabric.inspect(|faulty: &mut Tapped<Faulty>| faulty.0 = Some(Box::new(change))).unwrap();
}

impl Tap for Faulty {
    fn flush(&mut self, fabric: &mut Simulated, range: Range<usize>) {
        self.0.iter_mut().for_each(|change| change(fabric.window(range.clone()).as_flattened_mut()));
    }

    fn read<'a>(&mut self, fabric: &'a mut Simulated, range: Range<usize>) -> &'a [Beat] {
        self.flush(fabric, range.clone());
        fabric.read(range)
    }
}

/// The faults fall in both halves' programs, moduli, exponents, operands, commands and results.
#[test]
fn a_flipped_bit_anywhere_gives_an_error_or_does_no_harm() {
    let (mut key, fabric) = (Textbook::new(1024, 3), &faulty());
    let (stored, m) = (load(fabric, key.private_key()).unwrap(), [key.random()]);
    let (file, mut seeds) = (key.encrypt(&m), 0..);
    let mut decrypt = |victim| {
        let (transfers, mut rng) = (Rc::new(Cell::new(0)), ChaCha8Rng::seed_from_u64(seeds.next().unwrap()));
        let counted = transfers.clone();
        disturb(fabric, move |limbs| {
            if counted.replace(counted.get() + 1) == victim && !limbs.is_empty() {
                limbs[rng.gen_range(0..limbs.len())] ^= 1 << rng.gen_range(0..64);
            }
        });
        (call(fabric, DECRYPT, Some(&stored), &[&key.file(&file)]), transfers.get())
    };
    let (transfers, mut caught) = (decrypt(usize::MAX).1, 0);
    for victim in (0..transfers).cycle().take(20 * transfers) {
        match decrypt(victim).0 {
            Ok(reply) => assert_eq!(read(Plaintexts, Ok(reply)), m, "transfer {victim}"),
            Err(error) => {
                assert_eq!(error.code, "fabric_fault");
                caught += usize::from(error.message.contains("failed its check"));
            }
        }
    }
    assert!(caught > 4 * transfers, "{caught} in {transfers} transfers");
}

/// Every power of a ciphertext that is 1 modulo N passes a plain check. So does any other ciphertext.
#[test]
fn a_fault_in_one_halfs_exponent_or_ciphertext_gives_an_error() {
    let (mut key, fabric) = (Textbook::new(1024, 3), &faulty());
    let (stored, ciphertext) = (load(fabric, key.private_key()).unwrap(), key.random() * &key.n + 1u8);
    let in_exponents =
        [&key.p, &key.q].into_iter().flat_map(|prime| (prime - 2u8).to_u64_digits()).map(|limb| (limb, 0));
    let in_copies = (0..4).map(|copy| (ciphertext.to_u64_digits()[copy], copy));
    for (bit, (victim, copy)) in in_exponents.chain(in_copies).enumerate() {
        let mut seen = 0;
        disturb(fabric, move |limbs| {
            for limb in limbs.iter_mut().filter(|limb| **limb == victim) {
                *limb ^= u64::from(seen == copy) << (3 * bit);
                seen += 1;
            }
        });
        let file = key.file(std::slice::from_ref(&ciphertext));
        assert_refused(call(fabric, DECRYPT, Some(&stored), &[&file]), "fabric_fault", "its check");
    }
}
