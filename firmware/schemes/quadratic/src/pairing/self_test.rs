//! A known answer from every core.

use scotopic_check::words::{G1, G2, PAIRING};
use scotopic_check::{FIRST_ARGUMENT, Kernel};

use super::each::element;
use crate::{Error, Job, points};

/// Pairs the generators on each core. The cores must find them sound, and agree with each other and with
/// any coefficient that the pack records.
pub fn self_test(job: &mut Job) -> Result<(), Error> {
    const RESULT: usize = FIRST_ARGUMENT + G1 + G2;
    let (pack, cores) = (job.microcode, job.schedule.cores());
    let [g1, _, g2] = points::generators(pack);
    let pair = job.memory.stage(&[g1, g2].concat())?;
    let output = job.memory.output(cores * PAIRING)?;
    for core in 0..cores {
        let mut task = job.schedule.task();
        task.load(pair, FIRST_ARGUMENT, G1 + G2);
        task.run(Kernel::Pairing, [FIRST_ARGUMENT, 0, RESULT]);
        task.store(RESULT, output + core * PAIRING, PAIRING);
    }
    let records = job.fetch(output, cores * PAIRING)?;
    let is_right = |record: &[u64]| {
        let is_known = record.starts_with(pack.known_answer.as_deref().unwrap_or_default());
        is_known && records.starts_with(record) && element(pack, record, 0).is_ok()
    };
    records
        .chunks(PAIRING * pack.width.limbs())
        .all(is_right)
        .then_some(())
        .ok_or_else(|| Error::SelfTest(pack.curve.clone()))
}
