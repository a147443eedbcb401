//! The workloads of the Paillier accelerator's paper. Its figures are its estimates for this chip.

use std::sync::Arc;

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

pub const WORKLOADS: &[Workload] = &[
    Workload::of_scheme(
        "paillier-decrypt",
        "2048-bit N, in constant time; a batch of 48, per ciphertext",
        Some(1.58),
        Some(0.24),
        || task(decryption),
    ),
    Workload::of_scheme(
        "sed",
        "squared distances to 512 dense rows of 64 bytes, 2048-bit N; no packing, masks or re-randomising",
        Some(30.5),
        Some(15.0),
        || task(squared_distances),
    ),
    Workload::of_scheme("mife-encrypt", "one user's 64 values, 2048-bit N", Some(113.9), Some(25.0), || {
        task(mife_encryption)
    }),
    Workload::of_scheme(
        "mife-decrypt",
        "64 users of 64 values, 8-bit weights, 2048-bit N, full-size keys",
        Some(169.6),
        Some(34.0),
        || task(mife_decryption),
    ),
];

/// None is zero, as in the paper's dense database.
fn bytes(count: usize, random: &mut ChaCha20Rng) -> Vec<BigInt> {
    (0..count).map(|_| random.gen_range(1..=u8::MAX).into()).collect()
}

fn decryption(random: &mut ChaCha20Rng) -> Result<Computation> {
    let key = PrivateKey::generate(N_BITS, random)?;
    let plaintexts: Vec<_> = (0..48).map(|_| random.below(key.public().n())).collect();
    let ciphertexts =
        wire::residues(Content::Ciphertexts, key.public().n(), &key.public().encrypt(&plaintexts, random))?;
    Ok(Computation {
        route: paths::DECRYPT,
        key: Some(key.to_binary()?.to_vec()),
        options: &[],
        files: vec![ciphertexts.to_vec()],
        items: plaintexts.len(),
        is_correct: Arc::new(move |reply| {
            wire::read_residues(reply, Content::Plaintexts).is_ok_and(|(_, found)| found == plaintexts)
        }),
    })
}

fn squared_distances(random: &mut ChaCha20Rng) -> Result<Computation> {
    let (key, rows, x) = (PrivateKey::generate(N_BITS, random)?, bytes(512 * LENGTH, random), bytes(LENGTH, random));
    let distance = |row: &[BigInt]| row.iter().zip(&x).map(|(y, x)| (x - y).magnitude().pow(2)).sum();
    let expected: Vec<BigUint> = rows.chunks(LENGTH).map(distance).collect();
    let values: Vec<_> = rows.into_iter().map(Number::Integer).collect();
    Ok(Computation {
        route: paths::DISTANCES,
        key: Some(
            database::build(
                &values,
                LENGTH,
                &database::Options { constant_time: false, ..Default::default() },
                random,
            )?
            .to_vec(),
        ),
        options: &[("deterministic", "true")],
        files: vec![distances::encrypt_query(key.public(), &x, random)?.to_vec()],
        items: 1,
        is_correct: Arc::new(move |reply| {
            Opened::new(reply, &key, 0)
                .and_then(|opened| opened.distances())
                .is_ok_and(|found| found.values == expected)
        }),
    })
}

fn master_key(random: &mut ChaCha20Rng) -> Result<MasterKey> {
    Ok(MasterKey::generate(N_BITS, Parameters { users: 64, length: LENGTH, bound: 255, weight_bound: 255 }, random)?)
}

fn mife_encryption(random: &mut ChaCha20Rng) -> Result<Computation> {
    let (master, x) = (master_key(random)?, bytes(LENGTH, random));
    let key = master.user_key(0)?.to_vec();
    Ok(Computation {
        route: paths::MIFE_ENCRYPT,
        files: vec![mife::values_file(&key, &x)?.to_vec()],
        key: Some(key),
        options: &[],
        items: 1,
        is_correct: Arc::new(move |reply| {
            UserCiphertext::parse(reply).is_ok_and(|file| master.open(file).is_ok_and(|found| found == x))
        }),
    })
}

fn mife_decryption(random: &mut ChaCha20Rng) -> Result<Computation> {
    let master = master_key(random)?;
    let [x, y] = [(); 2].map(|()| bytes(master.parameters().users * LENGTH, random));
    let expected: BigInt = x.iter().zip(&y).map(|(x, y)| x * y).sum();
    let files = x.chunks(LENGTH).enumerate().map(|(user, x)| master.encrypt(user, 0, x, random));
    Ok(Computation {
        route: paths::MIFE_DECRYPT,
        key: Some(master.function_key(0, &y)?.to_vec()),
        options: &[],
        files: files.collect::<Result<_, _>>()?,
        items: 1,
        is_correct: Arc::new(move |reply| mife::read_result(reply).is_ok_and(|found| found == expected)),
    })
}
