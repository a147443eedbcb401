//! The contents of a discrete-logarithm table, computed on the host.

mod baby_steps;

use rayon::prelude::*;

use crate::Curve;
use crate::ark::with_engine;

/// Steps that one core takes from one exponentiation, which then costs about 2% of them.
const RUN: usize = 1 << 15;
const BATCH: usize = 32 * RUN;

/// Hands `sink` the fingerprint of e(g1, g2)^j for each j below `count`: in order, in batches,
/// each with its first j. The next batch is computed on every core while `sink` runs.
pub fn fingerprints<Fault: Send>(
    curve: Curve,
    count: u32,
    mut sink: impl FnMut(u32, &[u64]) -> Result<(), Fault> + Send,
) -> Result<(), Fault> {
    let (count, fill) = (count as usize, filler(curve));
    let compute = |first: usize| {
        let mut batch = vec![0; count.saturating_sub(first).min(BATCH)];
        batch.par_chunks_mut(RUN).enumerate().for_each(|(i, run)| fill((first + i * RUN) as u64, run));
        batch
    };
    let mut batch = compute(0);
    for first in (0..count).step_by(BATCH) {
        let (taken, next) = rayon::join(|| sink(first as u32, &batch), || compute(first + BATCH));
        taken?;
        batch = next;
    }
    Ok(())
}

type Filler = Box<dyn Fn(u64, &mut [u64]) + Sync>;

/// It is not generic, so that the arithmetic is compiled here and not again in each caller.
fn filler(curve: Curve) -> Filler {
    with_engine!(curve, E => {
        let steps = baby_steps::of::<E>();
        Box::new(move |first, run| steps.fill(first, run))
    })
}

#[test]
fn runs_and_batches_join_without_a_gap() {
    let mut all = Vec::new();
    let count = BATCH + 5;
    let collect =
        |first: u32, batch: &[u64]| (first as usize == all.len()).then(|| all.extend_from_slice(batch)).ok_or(first);
    fingerprints(Curve::PAPER, count as u32, collect).unwrap();
    let mut in_one_run = vec![0; count];
    baby_steps::of::<crate::ark::Bn254Beuchat>().fill(0, &mut in_one_run);
    assert!(all == in_one_run);
}
