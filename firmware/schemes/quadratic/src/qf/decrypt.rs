//! From a ciphertext to one element of GT for each key.

use alloc::vec::Vec;

use scotopic_check::Kernel;
use scotopic_check::words::{FP12, G1, LINE};
use scotopic_compute::Place;
use scotopic_isa::Width;
use scotopic_protocol::CiphertextView;

use super::FunctionKey;
use super::combination::{Combination, capacity};
use super::group::Group;
use super::input::Input;
use super::key::Chains;
use super::layout::{REST, TOTAL};
use super::masked::{Terms, Weights};
use crate::{Error, Job};

/// Work is staged in batches of about this size.
const BATCH_BYTES: usize = 8 << 20;
/// And of about this many Miller loops, so that the operation can pause between batches.
const BATCH_LOOPS: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Variable,
    Constant,
}

/// The form of F that a request uses.
#[derive(Clone, Copy)]
enum Form<'k> {
    Chains(&'k Chains),
    Masked(&'k Weights),
}

/// What a key's element is the product of, beside its own Miller function.
enum Factors<'k> {
    Weighted(&'k Combination, Option<Place>),
    /// This many elements.
    Plain(usize, Place),
}

/// Checks every point, and writes the keys' elements to an array.
pub async fn evaluate(
    job: &mut Job<'_>,
    keys: &[&FunctionKey],
    view: &CiphertextView<'_>,
    timing: Timing,
    elements: Place,
) -> Result<(), Error> {
    let keys = (1..).zip(keys).map(|(number, &key)| match timing {
        Timing::Variable => Ok((key, Form::Chains(key.chains.as_ref().ok_or(Error::Policy { key: number })?))),
        Timing::Constant => {
            Ok((key, Form::Masked(key.weights.as_ref().ok_or(Error::TooLargeForConstantTime { key: number })?)))
        }
    });
    let keys: Vec<_> = keys.collect::<Result<_, Error>>()?;
    let start = job.memory.mark();
    let input = Input::stage(job, view, keys.iter().any(|(key, _)| !key.diagonal))?;
    let shared = keys.iter().any(|(key, _)| key.diagonal).then(|| diagonal_loops(job, &input)).transpose()?;

    let mut done = 0;
    while done < keys.len() {
        if done > 0 {
            job.checkpoint().await?;
        }
        let mark = job.memory.mark();
        let batch = next_batch(&keys[done..], input.n, job.microcode.width);
        let element = |index: usize| elements + (done + index) * FP12;
        let mut functions = Vec::with_capacity(batch.len());
        for (index, &(key, form)) in batch.iter().enumerate() {
            functions.push(match shared {
                Some(shared) if key.diagonal => shared,
                _ => general_loops(job, &input, form, shared.is_none() && done + index == 0)?,
            });
        }
        for (index, (key, _)) in batch.iter().enumerate() {
            key_loop(job, &input, key, element(index))?;
        }
        if done == 0 {
            input.schedule_g1_checks(job);
        }
        job.schedule.barrier();

        // Each core's first task can take the shared functions from one broadcast.
        let broadcast = shared.filter(|_| timing == Timing::Variable && input.n <= capacity(Group::Fp12));
        broadcast.inspect(|&shared| job.schedule.broadcast(shared, REST, input.n * FP12));
        let mut factors = Vec::with_capacity(batch.len());
        for (index, (&(key, form), functions)) in batch.iter().zip(functions).enumerate() {
            let loaded = broadcast.is_some() && key.diagonal && index < job.schedule.cores();
            factors.push(match form {
                Form::Chains(chains) => Factors::Weighted(&chains.product, (!loaded).then_some(functions)),
                Form::Masked(weights) if key.diagonal => partial_products(job, weights, functions, batch.len())?,
                Form::Masked(_) => Factors::Plain(input.n, functions),
            });
        }
        job.schedule.barrier();
        for (index, factors) in factors.into_iter().enumerate() {
            finish(job, factors, element(index))?;
        }
        job.run()?;
        if done == 0 {
            input.check(job)?;
        }
        job.memory.release(mark);
        done += batch.len();
    }
    job.memory.release(start);
    Ok(())
}

/// At least one key.
fn next_batch<'a, 'k>(
    keys: &'a [(&'k FunctionKey, Form<'k>)],
    n: usize,
    width: Width,
) -> &'a [(&'k FunctionKey, Form<'k>)] {
    let (mut bytes, mut loops) = (0, 0);
    let fitting = keys.iter().take_while(|(key, form)| {
        loops += if key.diagonal { 0 } else { n };
        bytes += size_of_val(key.lines.as_slice()) + n * FP12 * width.bytes();
        bytes += match form {
            Form::Chains(chains) => chains.bytes,
            Form::Masked(weights) => weights.staged_bytes(width),
        };
        bytes <= BATCH_BYTES && loops <= BATCH_LOOPS
    });
    &keys[..fitting.count().max(1)]
}

fn diagonal_loops(job: &mut Job, input: &Input) -> Result<Place, Error> {
    let functions = job.memory.shared(input.n * FP12)?;
    for column in 0..input.n {
        let mut task = job.schedule.task();
        task.load(input.a + 2 * column * G1, TOTAL, 2 * G1);
        input.miller_loop(&mut task, column, functions, true);
    }
    Ok(functions)
}

/// With `verdicts`, an empty column runs its loop too, since that is what checks its G2 points.
fn general_loops(job: &mut Job, input: &Input, form: Form, verdicts: bool) -> Result<Place, Error> {
    let (n, identity) = (input.n, input.infinities());
    let functions = job.memory.shared(n * FP12)?;
    let mark = job.memory.mark();
    for column in 0..n {
        if matches!(form, Form::Chains(chains) if !verdicts && chains.columns[column].is_empty()) {
            continue;
        }
        if column % job.schedule.cores() == 0 && job.memory.bytes_since(mark) > BATCH_BYTES {
            job.run()?;
            job.memory.release(mark);
        }
        let mut task = job.schedule.task();
        task.load(identity, TOTAL, 2 * G1);
        match form {
            Form::Chains(chains) => chains.columns[column].apply(&mut task, &mut job.memory, Some(input.a))?,
            Form::Masked(weights) => {
                let terms = Terms { group: Group::G1Pair, elements: input.a, identity };
                weights.apply(column * n..(column + 1) * n, &mut task, &mut job.memory, terms)?
            }
        }
        input.miller_loop(&mut task, column, functions, verdicts);
    }
    Ok(functions)
}

fn key_loop(job: &mut Job, input: &Input, key: &FunctionKey, result: Place) -> Result<(), Error> {
    let mut task = job.schedule.task();
    task.load(input.gamma(), REST, G1);
    task.load(job.memory.stage(&key.lines)?, REST + G1, job.microcode.lines * LINE);
    task.run(Kernel::KeyLoop, [REST, REST + G1, TOTAL]);
    task.store(TOTAL, result, FP12);
    Ok(())
}

/// Applies a diagonal in parts, of the length that ends `keys` such keys soonest.
fn partial_products<'k>(job: &mut Job, weights: &Weights, functions: Place, keys: usize) -> Result<Factors<'k>, Error> {
    let n = weights.values.len();
    let cores = job.schedule.cores();
    let steps = |parts: &usize| (keys * parts).div_ceil(cores) * (1 + n.div_ceil(*parts));
    let length = n.div_ceil((1..=cores).min_by_key(steps).unwrap_or(1));
    let (identity, parts) =
        (job.memory.stage(job.microcode.identity())?, job.memory.shared(n.div_ceil(length) * FP12)?);
    for (part, first) in (0..n).step_by(length).enumerate() {
        let mut task = job.schedule.task();
        task.load(identity, TOTAL, FP12);
        let terms = Terms { group: Group::Fp12, elements: functions + first * FP12, identity };
        weights.apply(first..n.min(first + length), &mut task, &mut job.memory, terms)?;
        task.store(TOTAL, parts + part * FP12, FP12);
    }
    Ok(Factors::Plain(n.div_ceil(length), parts))
}

/// Multiplies the element by its factors, and takes its final exponentiation.
fn finish(job: &mut Job, factors: Factors, element: Place) -> Result<(), Error> {
    const CAPACITY: usize = capacity(Group::Fp12);
    let mut task = job.schedule.task();
    task.load(element, TOTAL, FP12);
    match factors {
        Factors::Weighted(combination, functions) => combination.apply(&mut task, &mut job.memory, functions)?,
        Factors::Plain(count, place) => {
            for first in (0..count).step_by(CAPACITY) {
                let size = CAPACITY.min(count - first);
                task.load(place + first * FP12, REST, size * FP12);
                task.repeat(size, Kernel::Multiply, [TOTAL, REST, TOTAL]);
            }
        }
    }
    task.run(Kernel::FinalExponentiation, [0, 0, TOTAL]);
    task.store(TOTAL, element, FP12);
    Ok(())
}
