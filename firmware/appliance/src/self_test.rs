//! A known answer from every core.

use scotopic_check::words::{FP12, G1, G2, PAIRING};
use scotopic_check::{FIRST_ARGUMENT, Kernel};

use crate::fabric::Fabric;
use crate::job::Job;
use crate::{Error, points};

/// Pairs the generators on each core. The cores must agree with each other, and with the coefficient
/// that the pack records.
pub fn pairing<F: Fabric>(job: &mut Job<F>) -> Result<(), Error> {
    const RESULT: usize = FIRST_ARGUMENT + G1 + G2;
    let (pack, cores) = (job.pack, job.schedule.cores());
    let pair = job.memory.stage(&[&points::g1_generator(pack)[..], &points::g2_generator(pack)].concat())?;
    let output = job.memory.output(cores * PAIRING)?;
    for core in 0..cores {
        let mut task = job.schedule.task();
        task.load(pair, FIRST_ARGUMENT, G1 + G2);
        task.run(Kernel::Pairing, [FIRST_ARGUMENT, 0, RESULT]);
        task.store(RESULT, output + core * PAIRING, PAIRING);
    }
    let records = job.fetch(output, cores * PAIRING)?;
    let is_right = |record: &[_]| Some(record[0]) == pack.known_answer && record[..FP12] == records[..FP12];
    records.chunks(PAIRING).all(is_right).then_some(()).ok_or_else(|| Error::SelfTest(pack.curve.clone()))
}
