//! Decryption, with and without faults.

use std::ops::Range;

use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_compute::fabric::{Completion, Fabric, Geometry};
use scotopic_isa::Beat;
use scotopic_paillier::files::Content::Plaintexts;
use scotopic_simulated::Simulated;

use crate::rig::{Textbook, assert_refused, call, fabric, load, read};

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
        let fabric = &mut fabric(config);
        let (stored, m) = (load(fabric, key.private_key()).unwrap(), [&key.n - 1u8, key.p.clone(), key.random()]);
        let ciphertexts = [key.encrypt(&m), vec![1u8.into(), &key.square - 1u8]].concat();
        let found = read(Plaintexts, call(fabric, DECRYPT, Some(&stored), &[&key.file(&ciphertexts)]));
        assert_eq!(found, [&m[..], &[BigUint::ZERO, BigUint::ZERO]].concat());
    }
}

#[test]
fn bad_keys_and_ciphertexts_are_named() {
    let (key, fabric) = (Textbook::new(1024, 3), &mut fabric("small"));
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

/// Lets a closure change each transfer to or from the fabric.
struct Faulty<'a, F>(&'a mut Simulated, F);

impl<F: FnMut(&mut [u64])> Fabric for Faulty<'_, F> {
    const ENGINE: &'static str = Simulated::ENGINE;

    fn geometry(&self) -> Geometry {
        self.0.geometry()
    }

    fn write<T>(&mut self, range: Range<usize>, fill: impl FnOnce(&mut [Beat]) -> T) -> T {
        self.0.write(range, |beats| (fill(beats), self.1(beats.as_flattened_mut())).0)
    }

    fn read(&mut self, range: Range<usize>) -> &[Beat] {
        self.write(range.clone(), |_| ());
        self.0.read(range)
    }

    fn run(&mut self, commands: Range<usize>, cycle_limit: u32) -> Completion {
        self.0.run(commands, cycle_limit)
    }

    fn instructions(&self) -> Option<u64> {
        None
    }
}

/// The faults fall in both halves' programs, moduli, exponents, operands, commands and results.
#[test]
fn a_flipped_bit_anywhere_gives_an_error_or_does_no_harm() {
    let (mut key, fabric) = (Textbook::new(1024, 3), &mut fabric("small"));
    let (stored, m, rng) =
        (load(fabric, key.private_key()).unwrap(), [key.random()], &mut ChaCha8Rng::seed_from_u64(5));
    let file = key.encrypt(&m);
    let mut decrypt = |victim| {
        let mut transfers = 0;
        let flip = |limbs: &mut [u64]| {
            if transfers == victim && !limbs.is_empty() {
                limbs[rng.gen_range(0..limbs.len())] ^= 1 << rng.gen_range(0..64);
            }
            transfers += 1;
        };
        (call(&mut Faulty(fabric, flip), DECRYPT, Some(&stored), &[&key.file(&file)]), transfers)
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
    let (mut key, fabric) = (Textbook::new(1024, 3), &mut fabric("small"));
    let (stored, ciphertext) = (load(fabric, key.private_key()).unwrap(), key.random() * &key.n + 1u8);
    let in_exponents =
        [&key.p, &key.q].into_iter().flat_map(|prime| (prime - 2u8).to_u64_digits()).map(|limb| (limb, 0));
    let in_copies = (0..4).map(|copy| (ciphertext.to_u64_digits()[copy], copy));
    for (bit, (victim, copy)) in in_exponents.chain(in_copies).enumerate() {
        let mut seen = 0;
        let flip = |limbs: &mut [u64]| {
            for limb in limbs.iter_mut().filter(|limb| **limb == victim) {
                *limb ^= u64::from(seen == copy) << (3 * bit);
                seen += 1;
            }
        };
        let file = key.file(std::slice::from_ref(&ciphertext));
        assert_refused(call(&mut Faulty(fabric, flip), DECRYPT, Some(&stored), &[&file]), "fabric_fault", "its check");
    }
}
