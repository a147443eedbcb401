//! The workloads of the Paillier accelerator's paper. Its figures are its estimates for this chip.

use anyhow::Result;
use rand::Rng;
use rand_chacha::ChaCha20Rng;
use scotopic_paillier_host::distances::{self, Opened};
use scotopic_paillier_host::files::{Content, UserCiphertext};
use scotopic_paillier_host::mife::{self, MasterKey, Parameters};
use scotopic_paillier_host::random::Random;
use scotopic_paillier_host::{BigInt, BigUint, Number, PrivateKey, database, paths, wire};

use crate::workload::task;
use crate::{Computation, Workload};

const N_BITS: usize = 2048;
const LENGTH: usize = 64;

/// One for each of the paper's cores.
const BATCH: usize = 96;
const DETERMINISTIC: (&str, &str) = ("deterministic", "true");
const POWERS: &str = "modulus and exponent of that many bits, in constant time; a batch of 96, per power";

pub const WORKLOADS: &[Workload] = &[
    Workload::of_scheme(
        "paillier-decrypt",
        "2048-bit N, in constant time; a batch of 48, per ciphertext",
        Some(1.58),
        Some(0.213),
        || task(decryption),
    )
    .on_default(0.27),
    Workload::of_scheme(
        "sed",
        "squared distances to 512 dense rows of 64 bytes, 2048-bit N; no packing, masks or re-randomising",
        Some(30.5),
        Some(14.5),
        || task(|random| squared_distances(1, &[DETERMINISTIC], random)),
    )
    .on_default(17.0),
    Workload::of_scheme("mife-encrypt", "one user's 64 values, 2048-bit N", Some(113.9), Some(14.9), || {
        task(mife_encryption)
    }),
    Workload::of_scheme(
        "mife-decrypt",
        "64 users of 64 values, 8-bit weights, 2048-bit N, full-size keys",
        Some(169.6),
        Some(33.6),
        || task(mife_decryption),
    )
    .on_default(45.0),
    Workload::of_paper("paillier-encrypt", "2048-bit N, in constant time; a batch of 96, per plaintext", 1.58, || {
        task(encryption)
    })
    .long(),
    Workload::of_paper("sed-sparse", "sed with three quarters of the values zero", 16.391, || {
        task(|random| squared_distances(4, &[DETERMINISTIC], random))
    }),
    Workload::of_paper("sed-packed", "sed, and packing its distances into 32-bit slots", 185.3, || {
        task(|random| squared_distances(1, &[DETERMINISTIC, ("slot_bits", "32")], random))
    }),
    Workload::of_paper("power-2048", POWERS, 0.332, || task(|random| powers(2048, random))),
    Workload::of_paper("power-4096", POWERS, 2.364, || task(|random| powers(4096, random))).long(),
    Workload::of_paper("power-8192", POWERS, 18.07, || task(|random| powers(8192, random))).long(),
];

/// None is zero, as in the paper's dense database.
fn bytes(count: usize, random: &mut ChaCha20Rng) -> Vec<BigInt> {
    (0..count).map(|_| random.gen_range(1..=u8::MAX).into()).collect()
}

fn decryption(random: &mut ChaCha20Rng) -> Result<Computation> {
    let key = PrivateKey::generate(N_BITS, random)?;
    let plaintexts: Vec<_> = (0..48).map(|_| random.below(key.public().n())).collect();
    let file = wire::residues(Content::Ciphertexts, key.public().n(), &key.public().encrypt(&plaintexts, random))?;
    let (key, items) = (Some(key.to_binary()?.to_vec()), plaintexts.len());
    let is_correct =
        move |reply: &[u8]| wire::read_residues(reply, Content::Plaintexts).is_ok_and(|(_, found)| found == plaintexts);
    Ok(Computation { key, items, ..Computation::new(paths::DECRYPT, vec![file.to_vec()], is_correct) })
}

fn encryption(random: &mut ChaCha20Rng) -> Result<Computation> {
    let key = PrivateKey::generate(N_BITS, random)?;
    let plaintexts: Vec<_> = (0..BATCH).map(|_| random.below(key.public().n())).collect();
    let files = vec![wire::residues(Content::Plaintexts, key.public().n(), &plaintexts)?.to_vec()];
    let is_correct = move |reply: &[u8]| {
        let decrypted = wire::read_residues(reply, Content::Ciphertexts).and_then(|(_, found)| key.decrypt(&found));
        decrypted.is_ok_and(|found| found == plaintexts)
    };
    Ok(Computation { items: BATCH, ..Computation::new(paths::ENCRYPT, files, is_correct) })
}

fn powers(bits: u64, random: &mut ChaCha20Rng) -> Result<Computation> {
    let top = BigUint::from(1u8) << (bits - 1);
    let modulus = random.below(&top) | &top | BigUint::from(1u8);
    let [bases, exponents] = [(); 2].map(|()| Vec::from_iter((0..BATCH).map(|_| random.below(&modulus))));
    let expected = Vec::from_iter(bases.iter().zip(&exponents).map(|(base, exponent)| base.modpow(exponent, &modulus)));
    let exponents = wire::scalars(&Vec::from_iter(exponents.into_iter().map(BigInt::from)), bits, false)?;
    let files = vec![wire::residues(Content::Integers, &modulus, &bases)?.to_vec(), exponents.to_vec()];
    let is_correct =
        move |reply: &[u8]| wire::read_residues(reply, Content::Integers).is_ok_and(|(_, found)| found == expected);
    Ok(Computation { items: BATCH, ..Computation::new(paths::MODULAR_POWER, files, is_correct) })
}

/// One in `sparsity` of the database's values is not zero.
fn squared_distances(
    sparsity: u32,
    options: &'static [(&'static str, &'static str)],
    random: &mut ChaCha20Rng,
) -> Result<Computation> {
    let (key, mut rows, x) =
        (PrivateKey::generate(N_BITS, random)?, bytes(512 * LENGTH, random), bytes(LENGTH, random));
    if sparsity > 1 {
        rows.iter_mut().filter(|_| !random.gen_ratio(1, sparsity)).for_each(|value| *value = BigInt::ZERO);
    }
    let distance = |row: &[BigInt]| row.iter().zip(&x).map(|(y, x)| (x - y).magnitude().pow(2)).sum();
    let expected: Vec<BigUint> = rows.chunks(LENGTH).map(distance).collect();
    let values: Vec<_> = rows.into_iter().map(Number::Integer).collect();
    let timing = database::Options { constant_time: false, ..Default::default() };
    let database = database::build(&values, LENGTH, &timing, random)?.to_vec();
    let files = vec![distances::encrypt_query(key.public(), &x, random)?.to_vec()];
    let is_correct = move |reply: &[u8]| {
        Opened::new(reply, &key, 0).and_then(|opened| opened.distances()).is_ok_and(|found| found.values == expected)
    };
    Ok(Computation { key: Some(database), options, ..Computation::new(paths::DISTANCES, files, is_correct) })
}

fn master_key(random: &mut ChaCha20Rng) -> Result<MasterKey> {
    Ok(MasterKey::generate(N_BITS, Parameters { users: 64, length: LENGTH, bound: 255, weight_bound: 255 }, random)?)
}

fn mife_encryption(random: &mut ChaCha20Rng) -> Result<Computation> {
    let (master, x) = (master_key(random)?, bytes(LENGTH, random));
    let key = master.user_key(0)?.to_vec();
    let files = vec![mife::values_file(&key, &x)?.to_vec()];
    let is_correct = move |reply: &[u8]| {
        UserCiphertext::parse(reply).is_ok_and(|file| master.open(file).is_ok_and(|found| found == x))
    };
    Ok(Computation { key: Some(key), ..Computation::new(paths::MIFE_ENCRYPT, files, is_correct) })
}

fn mife_decryption(random: &mut ChaCha20Rng) -> Result<Computation> {
    let master = master_key(random)?;
    let [x, y] = [(); 2].map(|()| bytes(master.parameters().users * LENGTH, random));
    let expected: BigInt = x.iter().zip(&y).map(|(x, y)| x * y).sum();
    let key = Some(master.function_key(0, &y)?.to_vec());
    let files = x.chunks(LENGTH).enumerate().map(|(user, x)| master.encrypt(user, 0, x, random));
    let is_correct = move |reply: &[u8]| mife::read_result(reply).is_ok_and(|found| found == expected);
    Ok(Computation { key, ..Computation::new(paths::MIFE_DECRYPT, files.collect::<Result<_, _>>()?, is_correct) })
}
