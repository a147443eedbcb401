//! Encryption over the integers. The paper's times are those of its one design that fits its FPGA.

use std::sync::Arc;

use rand::Rng;
use scotopic_integers_host::files::Plaintext;
use scotopic_integers_host::{Decryptor, Variant, generate};

use crate::inputs::seeded;
use crate::{Computation, Error, Task, Workload};

pub const WORKLOADS: &[Workload] = &[
    Workload::of_scheme("cmnt-encrypt", "one bit, in CMNT's Small group", Some(50.0), Some(20.0), || {
        task(Variant::Cmnt)
    }),
    Workload::of_scheme("cnt-encrypt", "one bit, in CNT's Small group", Some(306.0), Some(15.0), || task(Variant::Cnt)),
];

/// How much shorter than the longest random number a ciphertext's noise may be.
const SLACK_BITS: usize = 32;

fn task(variant: Variant) -> Result<Task, Error> {
    let (rng, inputs) = (&mut seeded(), |error| Error::Inputs(Box::new(error)));
    let group = variant.group("small").ok_or_else(|| Error::NotServed("small".into()))?;
    let (keys, bit) = (generate(group, rng).map_err(inputs)?, rng.gen_range(0..2));
    let decryptor = Decryptor::parse(variant, &keys.secret).map_err(inputs)?;
    // A bit in the clear would decrypt too, so the noise must be that of a fresh ciphertext.
    let least = (group.noise_bits.max(group.multiplier_bits + group.element_noise_bits) - SLACK_BITS) as u64;
    let is_correct = move |reply: &[u8]| {
        decryptor.decrypt(reply).is_ok_and(|bits| bits == [bit])
            && decryptor.noise(reply).is_ok_and(|noise| noise[0].bits() >= least)
    };
    Ok(Task::Compute(Computation {
        route: variant.route(),
        key: Some(keys.public),
        options: &[],
        files: vec![Plaintext(&[bit]).write()?],
        items: 1,
        is_correct: Arc::new(is_correct),
    }))
}
