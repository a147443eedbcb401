//! Encryption over the integers. The paper's times are those of its one design that fits its FPGA.

use anyhow::{Context, Result};
use rand::Rng;
use scotopic_integers_host::Variant::{Cmnt, Cnt};
use scotopic_integers_host::files::Plaintext;
use scotopic_integers_host::{Decryptor, Variant, generate};

use crate::inputs::seeded;
use crate::{Computation, Task, Workload};

pub const WORKLOADS: &[Workload] = &[
    Workload::of_scheme("cmnt-encrypt", "one bit, in CMNT's Small group", Some(50.0), Some(13.0), || {
        encryption(Cmnt, "small")
    }),
    Workload::of_scheme("cnt-encrypt", "one bit, in CNT's Small group", Some(306.0), Some(12.1), || {
        encryption(Cnt, "small")
    }),
    Workload::of_paper("cmnt-toy", "one bit, in CMNT's Toy group", 3.0, || encryption(Cmnt, "toy")),
    Workload::of_paper("cmnt-medium", "one bit, in CMNT's Medium group", 872.0, || encryption(Cmnt, "medium")).long(),
    Workload::of_paper("cnt-toy", "one bit, in CNT's Toy group", 11.0, || encryption(Cnt, "toy")),
    Workload::of_paper("cnt-medium", "one bit, in CNT's Medium group", 7586.0, || encryption(Cnt, "medium")).long(),
    Workload::of_paper("cnt-large", "one bit, in CNT's Large group", 159_173.0, || encryption(Cnt, "large")).long(),
];

/// How much shorter than the longest random number a ciphertext's noise may be.
const SLACK_BITS: usize = 32;

fn encryption(variant: Variant, group: &str) -> Result<Task> {
    let (group, random) = (variant.group(group).context("there is no such group")?, &mut seeded());
    let (keys, bit) = (generate(group, random)?, random.gen_range(0..2));
    let decryptor = Decryptor::parse(variant, &keys.secret)?;
    // A bit in the clear would decrypt too, so the noise must be that of a fresh ciphertext.
    let least = (group.noise_bits.max(group.multiplier_bits + group.element_noise_bits) - SLACK_BITS) as u64;
    let is_correct = move |reply: &[u8]| {
        decryptor.decrypt(reply).is_ok_and(|bits| bits == [bit])
            && decryptor.noise(reply).is_ok_and(|noise| noise[0].bits() >= least)
    };
    let files = vec![Plaintext(&[bit]).write()?];
    Ok(Task::Compute(Computation { key: Some(keys.public), ..Computation::new(variant.route(), files, is_correct) }))
}
