//! One element of GT for each key, in variable time.

use alloc::vec::Vec;

use scotopic_check::words::{FP12, G1};
use scotopic_compute::Place;
use scotopic_isa::Width;

use super::FunctionKey;
use super::combination::capacity;
use super::element::{BATCH_LOOPS, Factors, finish, key_loop};
use super::group::Group;
use super::input::Input;
use super::key::Chains;
use super::layout::{REST, TOTAL};
use crate::{Error, Job};

/// Work is staged in batches of about this size.
const BATCH_BYTES: usize = 8 << 20;

type Chained<'k> = (&'k FunctionKey, &'k Chains);

/// Checks the input's points, and writes the keys' elements to an array.
pub async fn evaluate(job: &mut Job<'_>, keys: &[&FunctionKey], input: &Input, elements: Place) -> Result<(), Error> {
    let chained =
        (1..).zip(keys).map(|(number, &key)| Ok((key, key.chains.as_ref().ok_or(Error::Policy { key: number })?)));
    let keys: Vec<Chained> = chained.collect::<Result<_, Error>>()?;
    let shared = keys.iter().any(|(key, _)| key.diagonal).then(|| diagonal_loops(job, input)).transpose()?;

    let mut done = 0;
    while done < keys.len() {
        if done > 0 {
            job.checkpoint().await?;
        }
        let mark = job.memory.mark();
        let batch = next_batch(&keys[done..], input.n, job.microcode.width);
        let element = |index: usize| elements + (done + index) * FP12;
        let mut functions = Vec::with_capacity(batch.len());
        for (index, &(key, chains)) in batch.iter().enumerate() {
            functions.push(match shared {
                Some(shared) if key.diagonal => shared,
                _ => general_loops(job, input, chains, shared.is_none() && done + index == 0)?,
            });
        }
        for (index, (key, _)) in batch.iter().enumerate() {
            let lines = job.memory.stage(&key.lines)?;
            key_loop(job, input, lines, element(index));
        }
        if done == 0 {
            input.schedule_g1_checks(job);
        }
        job.schedule.barrier();

        // Each core's first task can take the shared functions from one broadcast.
        let broadcast = shared.filter(|_| input.n <= capacity(Group::Fp12));
        broadcast.inspect(|&shared| job.schedule.broadcast(shared, REST, input.n * FP12));
        for (index, (&(key, chains), functions)) in batch.iter().zip(functions).enumerate() {
            let loaded = broadcast.is_some() && key.diagonal && index < job.schedule.cores();
            finish(job, input, Factors::Weighted(&chains.product, (!loaded).then_some(functions)), element(index))?;
        }
        job.run()?;
        if done == 0 {
            input.check(job)?;
        }
        job.memory.release(mark);
        done += batch.len();
    }
    Ok(())
}

/// At least one key.
fn next_batch<'a, 'k>(keys: &'a [Chained<'k>], n: usize, width: Width) -> &'a [Chained<'k>] {
    let (mut bytes, mut loops) = (0, 0);
    let fitting = keys.iter().take_while(|(key, chains)| {
        loops += if key.diagonal { 0 } else { n };
        bytes += size_of_val(key.lines.as_slice()) + n * FP12 * width.bytes() + chains.bytes;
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
fn general_loops(job: &mut Job, input: &Input, chains: &Chains, verdicts: bool) -> Result<Place, Error> {
    let (n, identity) = (input.n, input.infinities());
    let functions = job.memory.shared(n * FP12)?;
    let mark = job.memory.mark();
    for column in 0..n {
        if !verdicts && chains.columns[column].is_empty() {
            continue;
        }
        if column % job.schedule.cores() == 0 && job.memory.bytes_since(mark) > BATCH_BYTES {
            job.run()?;
            job.memory.release(mark);
        }
        let mut task = job.schedule.task();
        task.load(identity, TOTAL, 2 * G1);
        chains.columns[column].apply(&mut task, &mut job.memory, Some(input.a))?;
        input.miller_loop(&mut task, column, functions, verdicts);
    }
    Ok(functions)
}
