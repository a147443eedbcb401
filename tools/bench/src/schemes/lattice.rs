//! Homomorphic operations on ciphertexts whose plaintexts are uniform.

use anyhow::Result;
use rand::Rng;
use rand_chacha::ChaCha20Rng;
use scotopic_lattice_host::bfv::{Context, Evaluator};
use scotopic_lattice_host::circuit::{Operand, Plain, compile};
use scotopic_lattice_host::parameters::YASHE_SETS;
use scotopic_lattice_host::routes::{
    BFV_EVALUATE, BFV_MULTIPLY, YASHE_ADD, YASHE_MULTIPLY, YASHE_ROUNDED_MULTIPLY, YASHE_SWITCH_KEY,
};
use scotopic_lattice_host::{File, Kind, Packing, Range, yashe};

use crate::inputs::seeded;
use crate::workload::task;
use crate::{Computation, Task, Workload};

const MATRIX_SIDE: usize = 64;

pub const WORKLOADS: &[Workload] = &[
    Workload::of_scheme("yashe-mult", "Set II with t = 1024, Mult with KeySwitch", Some(48.67), Some(11.0), || {
        yashe(1, YASHE_MULTIPLY)
    }),
    Workload::of_scheme(
        "bfv-mult-4096",
        "n = 4096, 109-bit q, t = 65537, with relinearisation",
        None,
        Some(1.6),
        || task(|random| bfv_mult(4096, random)),
    ),
    Workload::of_scheme(
        "bfv-mult-8192",
        "n = 8192, 218-bit q, t = 65537, with relinearisation",
        None,
        Some(5.0),
        || task(|random| bfv_mult(8192, random)),
    )
    .on_default(8.0),
    Workload::of_scheme(
        "bfv-matrix",
        "n = 4096, a stored 64 x 64 matrix of bytes times an encrypted vector",
        None,
        None,
        || task(|random| bfv_product(MATRIX_SIDE, MATRIX_SIDE, random)),
    )
    .beating_software(),
    Workload {
        has_baseline: false,
        ..Workload::of_scheme(
            "bfv-dot",
            "n = 4096, the dot product of two encrypted vectors of 4,096 bytes",
            None,
            None,
            || task(|random| bfv_product(1, 4096, random)),
        )
    },
    Workload::of_paper("yashe-add", "Set II, Add", 0.94, || yashe(1, YASHE_ADD)),
    Workload::of_paper("yashe-rmult", "Set II, RMult", 27.88, || yashe(1, YASHE_ROUNDED_MULTIPLY)),
    Workload::of_paper("yashe-switch", "Set II, KeySwitch", 20.80, || yashe(1, YASHE_SWITCH_KEY)),
    Workload::of_paper("yashe-1-add", "Set I, Add", 0.19, || yashe(0, YASHE_ADD)),
    Workload::of_paper("yashe-1-rmult", "Set I, RMult", 1.96, || yashe(0, YASHE_ROUNDED_MULTIPLY)),
    Workload::of_paper("yashe-1-switch", "Set I, KeySwitch", 4.79, || yashe(0, YASHE_SWITCH_KEY)),
    Workload::of_paper("yashe-1-mult", "Set I, Mult with KeySwitch", 6.75, || yashe(0, YASHE_MULTIPLY)),
];

fn plaintexts(degree: usize, t: u64, random: &mut ChaCha20Rng) -> [Vec<i64>; 2] {
    [(); 2].map(|()| (0..degree).map(|_| random.gen_range(0..t as i64)).collect())
}

/// Modulo X^n + 1 and 2^16, by the schoolbook.
fn negacyclic(a: &[i64], b: &[i64]) -> Vec<u16> {
    let wrapped = Vec::from_iter(b.iter().map(|&b| -b as u16).chain(b.iter().map(|&b| b as u16)));
    let mut product = vec![0u16; a.len()];
    for (i, &a) in a.iter().enumerate() {
        let terms = product.iter_mut().zip(&wrapped[b.len() - i..]);
        terms.for_each(|(sum, b)| *sum = sum.wrapping_add(b.wrapping_mul(a as u16)));
    }
    product
}

fn yashe(set: usize, route: &'static str) -> Result<Task> {
    const T: u64 = 1024;
    let (set, random) = (&YASHE_SETS[set], &mut seeded());
    let keys = yashe::generate(set, T, random)?;
    let ([a, b], public) = (plaintexts(set.degree, T, random), File::parse(&keys.public, Kind::YashePublicKey)?);
    let mut encrypt = |values| yashe::encrypt(&public, values, Range::Modular, random);
    let files = vec![encrypt(&a)?, encrypt(&b)?];
    let expected = match route {
        YASHE_ADD => Vec::from_iter(a.iter().zip(&b).map(|(a, b)| (a + b) as u64 % T)),
        _ => Vec::from_iter(negacyclic(&a, &b).into_iter().map(|value| u64::from(value) % T)),
    };
    let decrypt = move |reply: &[u8]| {
        yashe::decrypt(&File::parse(&keys.secret, Kind::YasheSecretKey)?, &yashe::parse_encrypted(reply)?)
    };
    Ok(Task::Compute(Computation {
        key: [YASHE_MULTIPLY, YASHE_SWITCH_KEY].contains(&route).then_some(keys.evaluation),
        after: (route == YASHE_SWITCH_KEY).then_some(YASHE_ROUNDED_MULTIPLY),
        ..Computation::new(route, files, move |reply| decrypt(reply).is_ok_and(|plain| plain.residues() == expected))
    }))
}

fn bfv_mult(degree: usize, random: &mut ChaCha20Rng) -> Result<Computation> {
    const T: u64 = 65_537;
    let context = Context::standard(degree, T)?;
    let (keys, [a, b]) = (context.generate(random)?, plaintexts(degree, T, random));
    let (public, secret) = (context.public_key(&keys.public)?, context.secret_key(&keys.secret)?);
    let mut encrypt = |values| {
        context.import_ciphertext(&context.encrypt(&public, values, Packing::Slots, Range::Modular, random)?)
    };
    let (files, key) = (vec![encrypt(&a)?, encrypt(&b)?], Some(context.import_key(&keys.relinearisation)?));
    let expected = Vec::from_iter(a.iter().zip(&b).map(|(a, b)| (a * b) as u64 % T));
    let decrypt = move |reply: &[u8]| context.decrypt(&secret, &context.ciphertext(reply)?, None);
    let is_correct = move |reply: &[u8]| decrypt(reply).is_ok_and(|plain| plain.residues() == expected);
    Ok(Computation { key, ..Computation::new(BFV_MULTIPLY, files, is_correct) })
}

/// `m @ x`, for signed bytes. An `m` of one row is encrypted too.
fn bfv_product(rows: usize, columns: usize, random: &mut ChaCha20Rng) -> Result<Computation> {
    let context = Context::for_results(4096, (columns as u64 * rows.min(2) as u64) << 14)?;
    let mut bytes = || Vec::from_iter((0..columns).map(|_| i64::from(random.r#gen::<i8>())));
    let (m, x) = (Vec::from_iter((0..rows).map(|_| bytes())), bytes());
    let expected = Vec::from_iter(m.iter().map(|row| row.iter().zip(&x).map(|(m, x)| m * x).sum::<i64>()));
    let (keys, mut scheme) = (context.generate(random)?, Evaluator::new(&context, Packing::Slots));
    let (public, secret) = (context.public_key(&keys.public)?, context.secret_key(&keys.secret)?);
    scheme.add_relinearisation_key(&keys.relinearisation)?;
    scheme.add_rotation_key(&context.rotation_key(&secret, random)?)?;
    let encrypt = |values: &Vec<i64>| {
        let text = context.encrypt(&public, values, Packing::Slots, Range::IntegerType, random)?;
        context.import_ciphertext(&context.stating_length(&text, columns)?)
    };
    let files = m.iter().filter(|_| rows == 1).chain([&x]).map(encrypt).collect::<Result<_, _>>()?;
    let m = if rows == 1 { Operand::Encrypted(None) } else { Operand::Plain(Plain::Matrix(m)) };
    let key =
        compile("m @ x", &[("m".into(), m), ("x".into(), Operand::Encrypted(Some(columns)))].into(), &scheme, false)?;
    let decrypt = move |reply: &[u8]| context.decrypt(&secret, &context.ciphertext(reply)?, None);
    let is_correct = move |reply: &[u8]| decrypt(reply).is_ok_and(|plain| plain.values[..rows] == expected);
    Ok(Computation { key: Some(key), ..Computation::new(BFV_EVALUATE, files, is_correct) })
}
