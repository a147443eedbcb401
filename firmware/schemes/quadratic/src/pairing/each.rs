//! Independent pairings.

use alloc::vec::Vec;

use scotopic_check::words::{FP12, G1, G2, G2_VERDICT, PAIRING};
use scotopic_check::{FIRST_ARGUMENT, Kernel, Pack};
use scotopic_compute::{Pace, SLICE_CYCLES, limbs};
use scotopic_isa::{DATA_WORDS, Width};
use scotopic_protocol::PairsView;

use crate::points::Stager;
use crate::{Error, Job, PointName, points};

const PAIR: usize = G1 + G2;
/// The most pairings that a core holds at once.
const BATCH: usize = (DATA_WORDS - FIRST_ARGUMENT) / (PAIR + PAIRING);
const PAIRS: usize = FIRST_ARGUMENT;
const RESULTS: usize = PAIRS + BATCH * PAIR;

/// The bytes of each element of GT, one after another.
pub async fn each(job: &mut Job<'_>, view: &PairsView<'_>) -> Result<Vec<u8>, Error> {
    let (pack, count) = (job.microcode, view.count());
    let (per_core, cores) = (count.div_ceil(job.schedule.cores()), job.schedule.cores());
    let most = BATCH.min((SLICE_CYCLES / pack.profile(Kernel::Pairing).cycles()).max(1) as usize);
    let batch = per_core.div_ceil(per_core.div_ceil(most));
    let (mut bytes, mut pace) = (Vec::with_capacity(count * FP12 * pack.element_bytes()), Pace::default());
    let mut pairs = view.pairs().enumerate();
    // A fault in a later round's encodings must not wait for the earlier rounds.
    for (i, pair) in view.pairs().enumerate().skip(batch * cores) {
        let mut unused = [0; PAIR * Width::WIDEST.limbs()];
        stage(&mut Stager::new(pack, &mut unused), i, pair.g1, pair.g2)?;
    }
    // A round frees its part of the window, so a pause has little to keep.
    for first in (0..count).step_by(batch * cores) {
        job.pace(&mut pace).await?;
        let (mark, count) = (job.memory.mark(), (batch * cores).min(count - first));
        let (input, staged) = job.memory.input(count * PAIR)?;
        let mut stager = Stager::new(pack, staged);
        for (i, pair) in pairs.by_ref().take(count) {
            stage(&mut stager, i, pair.g1, pair.g2)?;
        }
        let output = job.memory.output(count * PAIRING)?;
        for start in (0..count).step_by(batch) {
            let size = batch.min(count - start);
            let mut task = job.schedule.task();
            task.load(input + start * PAIR, PAIRS, size * PAIR);
            task.repeat(size, Kernel::Pairing, [PAIRS, 0, RESULTS]);
            task.store(RESULTS, output + start * PAIRING, size * PAIRING);
        }
        job.run()?;

        let limbs = pack.width.limbs();
        for (i, record) in (first..).zip(job.memory.read(output, count * PAIRING).chunks_exact(PAIRING * limbs)) {
            let element = element(pack, record, i)?;
            if pack.element_bytes() == pack.width.bytes() {
                limbs::append(&mut bytes, element, size_of_val(element));
            } else {
                element.chunks(limbs).for_each(|word| limbs::append(&mut bytes, word, pack.element_bytes()));
            }
        }
        job.memory.release(mark);
    }
    Ok(bytes)
}

#[inline]
fn stage(stager: &mut Stager, pair: usize, g1: &[u8], g2: &[u8]) -> Result<(), Error> {
    stager.g1(g1).map_err(|fault| fault.at(PointName::PairG1(pair)))?;
    stager.g2(g2).map_err(|fault| fault.at(PointName::PairG2(pair))).map(drop)
}

/// The element of GT in the [`PAIRING`] words of this pair, if its points are sound.
pub fn element<'a>(pack: &Pack, record: &'a [u64], pair: usize) -> Result<&'a [u64], Error> {
    let (element, verdicts) = record.split_at(FP12 * pack.width.limbs());
    let (of_g2, of_g1) = verdicts.split_at(G2_VERDICT * pack.width.limbs());
    points::check_g1(pack, of_g1, |_, fault| Err(fault.at(PointName::PairG1(pair))))?;
    points::check_g2(pack, of_g2, |_, fault| Err(fault.at(PointName::PairG2(pair))))?;
    Ok(element)
}
