//! Whether a product of pairings is one. It takes one Miller loop for two pairs, and one final
//! exponentiation in all.

use scotopic_check::words::{FP12, G1, G1_VERDICT, G2, G2_VERDICT};
use scotopic_check::{FIRST_ARGUMENT, Kernel};
use scotopic_compute::{Pace, SLICE_CYCLES};
use scotopic_isa::DATA_WORDS;
use scotopic_protocol::{Pair, PairsView};

use crate::points::{INFINITY, Stager};
use crate::{Error, Job, PointName, points};

/// Two points of G1, then two of G2.
const INPUT: usize = 2 * (G1 + G2);
/// A verdict on each point of G2, then on each of G1.
const FINDINGS: usize = 2 * (G2_VERDICT + G1_VERDICT);
const FUNCTION: usize = FIRST_ARGUMENT + INPUT;
const CAPACITY: usize = (DATA_WORDS - FIRST_ARGUMENT) / FP12 - 1;

pub async fn is_one(job: &mut Job<'_>, view: &PairsView<'_>) -> Result<bool, Error> {
    let (pack, loops) = (job.microcode, view.count().div_ceil(2));
    let (input, staged) = job.memory.input(loops * INPUT)?;
    let (mut stager, mut pairs) = (Stager::new(pack, staged), view.pairs());
    for first in (0..view.count()).step_by(2) {
        let both = [first, first + 1].map(|i| (i, pairs.next().unwrap_or(Pair { g1: INFINITY, g2: INFINITY })));
        both.iter().try_for_each(|(i, pair)| stager.g1(pair.g1).map_err(|fault| fault.at(PointName::PairG1(*i))))?;
        both.iter().try_for_each(|(i, pair)| stager.g2(pair.g2).map_err(|fault| fault.at(PointName::PairG2(*i))))?;
    }
    let (functions, findings) = (job.memory.shared(loops * FP12)?, job.memory.output(loops * FINDINGS)?);
    let in_a_slice =
        (SLICE_CYCLES / pack.profile(Kernel::MillerLoop).cycles() / 2).max(1) as usize * job.schedule.cores();
    let mut pace = Pace::default();
    for index in 0..loops {
        if index.is_multiple_of(in_a_slice) {
            if index > 0 {
                job.run()?;
            }
            job.pace(&mut pace).await?;
        }
        let mut task = job.schedule.task();
        task.load(input + index * INPUT, FIRST_ARGUMENT, INPUT);
        task.run(Kernel::G1Check, [FIRST_ARGUMENT, 0, FUNCTION + FP12 + 2 * G2_VERDICT]);
        task.run(Kernel::MillerLoop, [FIRST_ARGUMENT, FIRST_ARGUMENT + 2 * G1, FUNCTION]);
        task.store(FUNCTION, functions + index * FP12, FP12);
        task.store(FUNCTION + FP12, findings + index * FINDINGS, FINDINGS);
    }
    job.schedule.barrier();

    let (product, mut task) = (job.memory.output(FP12)?, job.schedule.task());
    task.load(functions, FIRST_ARGUMENT, FP12);
    for first in (1..loops).step_by(CAPACITY) {
        let size = CAPACITY.min(loops - first);
        task.load(functions + first * FP12, FIRST_ARGUMENT + FP12, size * FP12);
        task.repeat(size, Kernel::Multiply, [FIRST_ARGUMENT, FIRST_ARGUMENT + FP12, FIRST_ARGUMENT]);
    }
    task.run(Kernel::FinalExponentiation, [0, 0, FIRST_ARGUMENT]);
    task.store(FIRST_ARGUMENT, product, FP12);
    job.run()?;

    let findings = job.memory.read(findings, loops * FINDINGS).chunks_exact(FINDINGS * pack.width.limbs());
    for (first, findings) in (0..).step_by(2).zip(findings) {
        let (of_g2, of_g1) = findings.split_at(2 * G2_VERDICT * pack.width.limbs());
        points::check_g1(pack, of_g1, |i, fault| Err(fault.at(PointName::PairG1(first + i))))?;
        points::check_g2(pack, of_g2, |i, fault| Err(fault.at(PointName::PairG2(first + i))))?;
    }
    Ok(job.memory.read(product, FP12) == pack.identity())
}
