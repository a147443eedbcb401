//! Independent pairings.

use alloc::vec::Vec;

use scotopic_check::words::{FP12, G1, G2, PAIRING};
use scotopic_check::{FIRST_ARGUMENT, Kernel};
use scotopic_isa::{DATA_WORDS, Word};
use scotopic_protocol::PairsView;

use crate::fabric::Fabric;
use crate::job::Job;
use crate::{Error, PointName, points};

const PAIR: usize = G1 + G2;
/// The most pairings that a core holds at once.
const BATCH: usize = (DATA_WORDS - FIRST_ARGUMENT) / (PAIR + PAIRING);
const PAIRS: usize = FIRST_ARGUMENT;
const RESULTS: usize = PAIRS + BATCH * PAIR;

/// The bytes of each element of GT, one after another.
pub fn pairings<F: Fabric>(job: &mut Job<F>, view: &PairsView) -> Result<Vec<u8>, Error> {
    let (pack, count) = (job.pack, view.count());
    let input = job.memory.stage_with(count * PAIR, |staged| {
        for (i, (pair, words)) in view.pairs().zip(staged.as_chunks_mut::<PAIR>().0).enumerate() {
            points::stage_g1(pack, pair.g1, &mut words[..G1]).map_err(|fault| fault.at(PointName::PairG1(i)))?;
            points::stage_g2(pack, pair.g2, &mut words[G1..]).map_err(|fault| fault.at(PointName::PairG2(i)))?;
        }
        Ok(())
    })?;
    let output = job.memory.output(count * PAIRING)?;

    let per_core = count.div_ceil(job.schedule.cores());
    let batch = per_core.div_ceil(per_core.div_ceil(BATCH));
    for first in (0..count).step_by(batch) {
        let size = batch.min(count - first);
        let mut task = job.schedule.task();
        task.load(input + first * PAIR, PAIRS, size * PAIR);
        task.repeat(size, Kernel::Pairing, [PAIRS, 0, RESULTS]);
        task.store(RESULTS, output + first * PAIRING, size * PAIRING);
    }
    job.run()?;

    let mut bytes = Vec::with_capacity(count * FP12 * size_of::<Word>());
    for (i, record) in job.memory.read(output, count * PAIRING).as_chunks::<PAIRING>().0.iter().enumerate() {
        points::check_g1(&record[PAIRING - 1]).map_err(|fault| fault.at(PointName::PairG1(i)))?;
        points::check_g2(&record[FP12..]).map_err(|fault| fault.at(PointName::PairG2(i)))?;
        for word in &record[..FP12] {
            bytes.extend_from_slice(word.map(u64::to_le_bytes).as_flattened());
        }
    }
    Ok(bytes)
}
