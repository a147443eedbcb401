use std::rc::Rc;

use num_bigint::BigUint;
use scotopic_compute::{Accelerator, Error, Key};
use scotopic_integers::encrypt::{Coins, Encryptor};
use scotopic_integers::files::{Ciphertext, Plaintext, PublicKey, size_for};
use scotopic_integers::{Group, SCHEME, Variant};
use scotopic_integers_host::{Decryptor, KeyPair, generate, rows};
use scotopic_store::Random;

use crate::{CONFIGS, SEED, accelerator, assert_refused, finish, post, seeded};

fn keys(variant: Variant, group: &str) -> (&'static Group, KeyPair) {
    let group = variant.group(group).unwrap();
    (group, generate(group, &mut seeded()).unwrap())
}

fn load(fabric: &Accelerator, variant: Variant, file: &[u8]) -> Result<Rc<Key>, Error> {
    let kind = SCHEME.keys.iter().find(|kind| kind.name == format!("{}-public-key", variant.name())).unwrap();
    finish(fabric, |cores| (kind.load)(cores, file.to_vec().into())).map(Rc::new)
}

fn encrypt(fabric: &Accelerator, variant: Variant, key: &Rc<Key>, bits: &[u8]) -> Result<Vec<u8>, Error> {
    post(fabric, variant.route(), Some(key), Plaintext(bits).write().unwrap())
}

fn integer(limbs: &[u64]) -> BigUint {
    BigUint::from_bytes_le(&Vec::from_iter(limbs.iter().flat_map(|limb| limb.to_le_bytes())))
}

/// The paper's equations 1 and 2.
fn formula(key: &PublicKey, coins: &Coins) -> BigUint {
    let (group, modulus) = (key.origin.group, BigUint::from_bytes_le(key.modulus));
    let listed: Vec<_> = key.each_listed().map(BigUint::from_bytes_le).collect();
    let mut doubled = coins.multipliers().map(integer);
    let sum: BigUint = match group.variant {
        Variant::Cmnt => {
            let (u, v) = listed.split_at(group.elements);
            u.iter().map(|u| u * v.iter().zip(&mut doubled).map(|(v, b)| v * b).sum::<BigUint>()).sum()
        }
        Variant::Cnt => (0..).zip(listed).zip(doubled).map(|((i, d), b)| (rows::row(group, key.seed, i) + d) * b).sum(),
    };
    (sum + integer(&coins.noise) + &modulus - (BigUint::from(2u8) << group.noise_bits)) % modulus
}

/// Returns the cycles of one encryption.
fn check_against_the_formula(variant: Variant, group: &str, configs: &[&str], bits: &[u8]) -> u64 {
    let ((group, keys), random) = (keys(variant, group), Random::new(SEED));
    let public = PublicKey::parse(variant, &keys.public).unwrap();
    let expected: Vec<_> = bits.iter().map(|&bit| formula(&public, &Coins::draw(&random, group, bit))).collect();
    let cycles = configs.iter().map(|config| {
        let fabric = &accelerator(config);
        let (key, loading) = (load(fabric, variant, &keys.public).unwrap(), fabric.counts().fabric_cycles);
        let file = encrypt(fabric, variant, &key, bits).unwrap();
        let found = Ciphertext::parse(variant, &file).unwrap().each().map(BigUint::from_bytes_le);
        assert!(found.eq(expected.iter().cloned()), "{group:?} on {config}");
        assert_eq!(Decryptor::parse(variant, &keys.secret).unwrap().decrypt(&file).unwrap(), bits);
        println!(
            "{} {} on {config}: {loading} cycles to load, {} in all",
            variant.name(),
            group.name,
            fabric.counts().fabric_cycles
        );
        (fabric.counts().fabric_cycles - loading) / bits.len() as u64
    });
    cycles.collect::<Vec<_>>()[0]
}

#[test]
fn toy_ciphertexts_equal_the_formula_on_every_configuration() {
    Variant::ALL.into_iter().for_each(|variant| _ = check_against_the_formula(variant, "toy", &CONFIGS, &[1, 0]));
}

#[test]
fn small_ciphertexts_equal_the_formula_within_their_cycles() {
    for (variant, most) in [(Variant::Cmnt, 3_000_000), (Variant::Cnt, 1_700_000)] {
        let cycles = check_against_the_formula(variant, "small", &CONFIGS[..2], &[1]);
        assert!(cycles < most, "{variant:?} took {cycles}");
    }
}

#[test]
#[ignore = "takes a minute"]
fn long_run_medium_ciphertexts_equal_the_formula() {
    Variant::ALL.into_iter().for_each(|variant| _ = check_against_the_formula(variant, "medium", &CONFIGS[..1], &[1]));
}

#[test]
#[ignore = "takes several minutes"]
fn long_run_a_large_cnt_ciphertext_decrypts() {
    let ((_, keys), fabric) = (keys(Variant::Cnt, "large"), &accelerator("zcu102"));
    let (key, loading) = (load(fabric, Variant::Cnt, &keys.public).unwrap(), fabric.counts().fabric_cycles);
    let file = encrypt(fabric, Variant::Cnt, &key, &[1]).unwrap();
    println!("{loading} cycles to load, {} in all", fabric.counts().fabric_cycles);
    assert_eq!(Decryptor::parse(Variant::Cnt, &keys.secret).unwrap().decrypt(&file).unwrap(), [1]);
}

/// Every listed integer and every coin is all ones, or zero. The cycles are the same.
#[test]
fn extreme_keys_and_coins_equal_the_formula_in_constant_time() {
    for (variant, config) in Variant::ALL.into_iter().flat_map(|variant| [(variant, CONFIGS[0]), (variant, CONFIGS[1])])
    {
        let ((group, keys), fabric) = (keys(variant, "toy"), &accelerator(config));
        let (count, bits) = group.listed();
        let mut ones = ((BigUint::from(1u8) << bits) - 1u8).to_bytes_le();
        ones.resize(size_for(bits), 0);
        let public = PublicKey { listed: &ones.repeat(count), ..PublicKey::parse(variant, &keys.public).unwrap() };
        let key = load(fabric, variant, &public.write().unwrap()).unwrap();
        let cycles = [0, u64::MAX].map(|limb| {
            let (coins, key, before) =
                (Coins::from_limbs(group, limb as u8, || limb), key.clone(), fabric.counts().fabric_cycles);
            let expected = formula(&public, &coins);
            let found = scotopic_simulated::finish(fabric, SEED, |cores| {
                Box::pin(async move { key.value::<Encryptor>().unwrap().encrypt(&cores, &coins).await })
            });
            assert!(integer(&found.unwrap()) == expected, "{variant:?} on {config}");
            fabric.counts().fabric_cycles - before
        });
        assert_eq!(cycles[0], cycles[1]);
    }
}

#[test]
fn coins_are_fresh_and_of_the_groups_sizes() {
    let random = Random::new(SEED);
    for group in Variant::ALL.map(|variant| variant.group("toy").unwrap()) {
        let draws = [0; 20].map(|bit| Coins::draw(&random, group, bit));
        let mut multipliers: Vec<_> = draws.iter().flat_map(Coins::multipliers).map(integer).collect();
        multipliers.sort();
        multipliers.dedup();
        assert_eq!(multipliers.len(), draws.len() * group.multipliers());
        assert!(multipliers.iter().all(|doubled| !doubled.bit(0)));
        assert_eq!(multipliers.last().unwrap().bits() as usize, group.multiplier_bits + 1);
        assert_eq!(draws.iter().map(|coins| integer(&coins.noise).bits() as usize).max(), Some(group.noise_bits + 2));
    }
}

#[test]
fn bad_keys_plaintexts_and_ciphertexts_are_refused() {
    let ((_, keys), variant, fabric) = (keys(Variant::Cnt, "toy"), Variant::Cnt, &accelerator("small"));
    let changed = |file: &[u8], at: usize, byte: u8| [&file[..at], &[byte], &file[at + 1..]].concat();
    assert_refused(load(fabric, Variant::Cmnt, &keys.public), "expected a cmnt-public-key file");
    assert_refused(load(fabric, variant, &keys.secret), "this is a cnt-secret-key file");
    for (at, byte, cause) in [
        (64, 43, "no group"),
        (64, 52, "its length does not match"),
        (80, 2, "must be odd"),
        (80 + size_for(150_000) - 1, 1, "of its group's length"),
        (keys.public.len() - 1, 1, "longer than its group allows"),
    ] {
        assert_refused(load(fabric, variant, &changed(&keys.public, at, byte)), cause);
    }

    let (key, one) = (load(fabric, variant, &keys.public).unwrap(), Plaintext(&[1]).write().unwrap());
    assert_refused(post(fabric, variant.route(), Some(&key), changed(&one, 80, 2)), "neither 0 nor 1");
    assert_refused(post(fabric, variant.route(), Some(&key), changed(&one, 65, 1)), "is 257, outside the limits");
    assert!(Ciphertext::check_count(variant.group("large").unwrap(), 14).is_err());

    let (file, decryptor) =
        (encrypt(fabric, variant, &key, &[1]).unwrap(), Decryptor::parse(variant, &keys.secret).unwrap());
    for (at, cause) in
        [(48, "another key"), (5000, "bit 1 of the ciphertext is damaged"), (file.len() - 1, "longer than")]
    {
        assert!(decryptor.decrypt(&changed(&file, at, !file[at])).unwrap_err().to_string().contains(cause), "{cause}");
    }
}
