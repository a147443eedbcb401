//! One element of GT for each key, in constant time. Each run is prepared while the one before it goes on.

use alloc::vec::Vec;

use scotopic_check::words::{FP12, G1, LINE};
use scotopic_compute::Place;

use super::FunctionKey;
use super::buckets::{pieces, sum_array};
use super::element::{BATCH_LOOPS, Factors, finish, key_loop};
use super::group::Group;
use super::input::Input;
use super::key::Weights;
use super::layout::TOTAL;
use crate::{Error, Job};

/// The most keys whose lines are staged together.
pub const BATCH_KEYS: usize = 32;
/// Miller loops for each core, between two chances to pause.
const ROUNDS: usize = 16;

type Weighted<'k> = (&'k FunctionKey, &'k Weights);

/// Checks the input's points, and writes the keys' elements to an array. The last run may still be going on.
pub async fn evaluate(job: &mut Job<'_>, keys: &[&FunctionKey], input: &Input, elements: Place) -> Result<(), Error> {
    let too_large = |key| Error::TooLargeForConstantTime { key };
    let weighted = (1..).zip(keys).map(|(number, &key)| Ok((key, key.weights.as_ref().ok_or(too_large(number))?)));
    let keys: Vec<Weighted> = weighted.collect::<Result<_, Error>>()?;
    let shared =
        if keys.iter().any(|(key, _)| key.diagonal) { Some(miller_loops(job, input, input.a).await?) } else { None };
    let at_once = if keys.iter().all(|(key, _)| key.diagonal) {
        BATCH_KEYS
    } else {
        (BATCH_LOOPS / input.n).clamp(1, BATCH_KEYS)
    };
    let mark = job.memory.mark();
    for batch in pieces(0..keys.len(), at_once) {
        if batch.start > 0 {
            job.wait().await?;
            job.memory.release(mark);
            job.checkpoint().await?;
        }
        let is_first = batch.start == 0;
        let factors =
            factors(job, &keys[batch.clone()], input, shared, elements + batch.start * FP12, is_first).await?;
        job.start().await?;
        batch.zip(factors).try_for_each(|(key, factors)| finish(job, input, factors, elements + key * FP12))?;
        job.start().await?;
        if is_first {
            input.check(job)?;
        }
    }
    Ok(())
}

/// Schedules each key's own Miller function, and what it is to be multiplied by.
async fn factors(
    job: &mut Job<'_>,
    keys: &[Weighted<'_>],
    input: &Input,
    shared: Option<Place>,
    elements: Place,
    with_checks: bool,
) -> Result<Vec<Factors<'static>>, Error> {
    let diagonals = || keys.iter().filter(|(key, _)| key.diagonal).map(|(_, weights)| weights);
    let (products, mut factors, mut next) =
        (job.memory.shared(diagonals().count() * FP12)?, Vec::with_capacity(keys.len()), 0);
    for (key, Weights { values, bound }) in keys {
        factors.push(if key.diagonal {
            next += 1;
            Factors::Plain(1, products + (next - 1) * FP12)
        } else {
            let points = job.memory.shared(input.n * 2 * G1)?;
            sum_array(job, Group::G1Pair, (values.chunks(input.n).collect(), *bound), input.a, points).await?;
            Factors::Plain(input.n, miller_loops(job, input, points).await?)
        });
    }
    for (index, (key, _)) in keys.iter().enumerate() {
        let (lines, limbs) = job.memory.brief(job.microcode.lines * LINE)?;
        limbs.copy_from_slice(&key.lines);
        key_loop(job, input, lines, elements + index * FP12);
    }
    if with_checks {
        input.schedule_g1_checks(job);
    }
    if let Some((functions, bound)) = shared.zip(diagonals().map(|weights| weights.bound).max()) {
        let rows = diagonals().map(|weights| weights.values.as_slice()).collect();
        sum_array(job, Group::Fp12, (rows, bound), functions, products).await?;
    }
    Ok(factors)
}

/// The Miller function of each column, with two points of G1 from this array. The last round is left scheduled, for
/// other tasks to fill.
async fn miller_loops(job: &mut Job<'_>, input: &Input, points: Place) -> Result<Place, Error> {
    let (functions, cores) = (job.memory.shared(input.n * FP12)?, job.schedule.cores());
    let (mark, last_round) = (job.memory.mark(), (input.n - 1) / cores * cores);
    for column in 0..input.n {
        if column > 0 && (column == last_round || column % (ROUNDS * cores) == 0) {
            job.proceed(mark).await?;
        }
        let mut task = job.schedule.task();
        task.load(points + column * 2 * G1, TOTAL, 2 * G1);
        input.miller_loop(&mut task, column, functions, true);
    }
    Ok(functions)
}
