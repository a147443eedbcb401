//! From a ciphertext to one element of GT for each key.

use alloc::vec::Vec;

use scotopic_check::Kernel;
use scotopic_check::words::{FP12, G1};
use scotopic_isa::Word;
use scotopic_protocol::CiphertextView;

use super::FunctionKey;
use super::input::Input;
use super::layout::{REST, TOTAL};
use crate::Error;
use crate::fabric::Fabric;
use crate::job::{Job, Place};

/// Keys are taken in batches of about this much staged data, or singly if they are larger.
const BATCH_BYTES: usize = 8 << 20;

/// Checks every point, and returns the keys' elements as an array.
pub fn evaluate<F: Fabric>(job: &mut Job<F>, keys: &[&FunctionKey], view: &CiphertextView) -> Result<Place, Error> {
    let elements = job.memory.shared(keys.len() * FP12)?;
    let start = job.memory.mark();
    let input = Input::stage(job, view)?;
    let shared = keys.iter().any(|key| key.is_diagonal()).then(|| diagonal_loops(job, &input)).transpose()?;

    let mut done = 0;
    while done < keys.len() {
        let mark = job.memory.mark();
        let batch = next_batch(&keys[done..], input.n);
        let element = |index: usize| elements + (done + index) * FP12;
        let mut functions = Vec::with_capacity(batch.len());
        for (index, key) in batch.iter().enumerate() {
            functions.push(match shared {
                Some(shared) if key.is_diagonal() => shared,
                _ => general_loops(job, &input, key, shared.is_none() && done + index == 0)?,
            });
        }
        for (index, key) in batch.iter().enumerate() {
            key_loop(job, &input, key, element(index))?;
        }
        if done == 0 {
            input.schedule_g1_checks(job);
        }
        job.schedule.barrier();

        for (index, (key, functions)) in batch.iter().zip(functions).enumerate() {
            let mut task = job.schedule.task();
            task.load(element(index), TOTAL, FP12);
            key.product.apply(&mut task, &mut job.memory, functions)?;
            task.run(Kernel::FinalExponentiation, [0, 0, TOTAL]);
            task.store(TOTAL, element(index), FP12);
        }
        job.run()?;
        if done == 0 {
            input.check(job)?;
        }
        job.memory.release(mark);
        done += batch.len();
    }
    job.memory.release(start);
    Ok(elements)
}

fn next_batch<'k>(keys: &'k [&'k FunctionKey], n: usize) -> &'k [&'k FunctionKey] {
    let totals = keys.iter().scan(0, |total, key| {
        *total += key.bytes() + if key.is_diagonal() { 0 } else { n * FP12 * size_of::<Word>() };
        Some(*total)
    });
    &keys[..totals.take_while(|&total| total <= BATCH_BYTES).count().max(1)]
}

fn diagonal_loops<F: Fabric>(job: &mut Job<F>, input: &Input) -> Result<Place, Error> {
    let functions = job.memory.shared(input.n * FP12)?;
    for column in 0..input.n {
        let mut task = job.schedule.task();
        task.load(input.a + 2 * column * G1, TOTAL, 2 * G1);
        input.miller_loop(&mut task, column, functions, true);
    }
    Ok(functions)
}

/// With `verdicts`, an empty column runs its loop too, since that is what checks its G2 points.
fn general_loops<F: Fabric>(
    job: &mut Job<F>,
    input: &Input,
    key: &FunctionKey,
    verdicts: bool,
) -> Result<Place, Error> {
    let functions = job.memory.shared(input.n * FP12)?;
    for (column, sum) in key.columns.iter().enumerate().filter(|(_, sum)| verdicts || !sum.is_empty()) {
        let mut task = job.schedule.task();
        task.load(input.infinities(), TOTAL, 2 * G1);
        sum.apply(&mut task, &mut job.memory, input.a)?;
        input.miller_loop(&mut task, column, functions, verdicts);
    }
    Ok(functions)
}

fn key_loop<F: Fabric>(job: &mut Job<F>, input: &Input, key: &FunctionKey, result: Place) -> Result<(), Error> {
    let mut task = job.schedule.task();
    task.load(input.gamma(), REST, G1);
    task.load(job.memory.stage(&key.lines)?, REST + G1, key.lines.len());
    task.run(Kernel::KeyLoop, [REST, REST + G1, TOTAL]);
    task.store(TOTAL, result, FP12);
    Ok(())
}
