//! Encryption over the integers. The paper's times are those of its one design that fits its FPGA.

use std::sync::Arc;

use anyhow::{Context, Result};
use rand::Rng;
use rand_chacha::ChaCha20Rng;
use scotopic_integers_host::files::Plaintext;
use scotopic_integers_host::{Decryptor, Variant, generate};

use crate::workload::task;
use crate::{Computation, Workload};

pub const WORKLOADS: &[Workload] = &[
    Workload::of_scheme("cmnt-encrypt", "one bit, in CMNT's Small group", Some(50.0), Some(20.0), || {
        task(|random| encryption(Variant::Cmnt, random))
    }),
    Workload::of_scheme("cnt-encrypt", "one bit, in CNT's Small group", Some(306.0), Some(15.0), || {
        task(|random| encryption(Variant::Cnt, random))
    }),
];

/// How much shorter than the longest random number a ciphertext's noise may be.
const SLACK_BITS: usize = 32;

fn encryption(variant: Variant, random: &mut ChaCha20Rng) -> Result<Computation> {
    let group = variant.group("small").context("there is no small group")?;
    let (keys, bit) = (generate(group, random)?, random.gen_range(0..2));
    let decryptor = Decryptor::parse(variant, &keys.secret)?;
    // A bit in the clear would decrypt too, so the noise must be that of a fresh ciphertext.
    let least = (group.noise_bits.max(group.multiplier_bits + group.element_noise_bits) - SLACK_BITS) as u64;
    let is_correct = move |reply: &[u8]| {
        decryptor.decrypt(reply).is_ok_and(|bits| bits == [bit])
            && decryptor.noise(reply).is_ok_and(|noise| noise[0].bits() >= least)
    };
    Ok(Computation {
        route: variant.route(),
        key: Some(keys.public),
        options: &[],
        files: vec![Plaintext(&[bit]).write()?],
        items: 1,
        is_correct: Arc::new(is_correct),
    })
}
