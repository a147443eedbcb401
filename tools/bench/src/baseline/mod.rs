//! The appliance's algorithms in arkworks, on one core, to compare with.
//!
//! Like the appliance, it shares each coordinate's Miller loop between diagonal keys, moves a
//! general F into G1, and prepares each key's lines before it is timed. It never runs in
//! constant time.

mod decrypt;
mod logarithm;
mod pairing;
mod weighted;

use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use ark_ec::pairing::Pairing;
use decrypt::PreparedKey;
use logarithm::{Solver, baby_steps};
use pairing::{E, G1Affine, G2Affine, final_exponentiation, point};
use scotopic_protocol::PairsView;
use scotopic_quadratic::table::Table;
use scotopic_schemes::ark::encode_gt;

use crate::Task;
use crate::inputs::{Decryptions, Pairings};

/// Each request is timed this often, and the fastest counts.
const RUNS: usize = 5;

/// The milliseconds that one item of the task takes, on the paper's curve. Decryptions search `table`.
pub fn time(task: &Task, table: Option<&Table>) -> Result<f64> {
    let times = match task {
        Task::Decrypt(inputs) => decryptions(inputs, table.context("no table is loaded")?)?,
        Task::Compute(_) => return Err(anyhow!("arkworks serves only the schemes on curves")),
        Task::Pairings(inputs) => vec![pairings(inputs)?],
        Task::Table(sizes) => {
            let build = |(bits, samples): &(u32, Decryptions)| {
                let (table, ms) = fastest(|| baby_steps(*bits))?;
                decryptions(samples, &table).map(|_| ms)
            };
            sizes.iter().map(build).collect::<Result<_, _>>()?
        }
    };
    Ok(task.per_item(&times))
}

/// The result, and the milliseconds of the fastest run.
pub fn fastest<T, E>(work: impl Fn() -> Result<T, E>) -> Result<(T, f64), E> {
    let timed = || {
        let start = Instant::now();
        work().map(|result| (result, start.elapsed().as_secs_f64() * 1e3))
    };
    (1..RUNS).try_fold(timed()?, |(_, best), _| timed().map(|(result, ms)| (result, best.min(ms))))
}

fn checked<T: PartialEq>((results, ms): (T, f64), expected: &T) -> Result<f64> {
    if results == *expected { Ok(ms) } else { Err(anyhow!("a result is wrong")) }
}

fn decryptions(inputs: &Decryptions, table: &Table) -> Result<Vec<f64>> {
    let keys = inputs.set.keys.iter().map(|key| PreparedKey::new(key.view())).collect::<Result<Vec<_>, _>>()?;
    let solver = Solver::new(table);
    let results = |ciphertext| {
        let elements = decrypt::evaluate(inputs.set.projection.as_ref().map(|file| file.view()), &keys, ciphertext)?
            .into_iter()
            .zip(&keys);
        elements.map(|(element, key)| solver.solve(element, key.result_bound())).collect::<Result<_>>()
    };
    inputs
        .cases
        .iter()
        .map(|(ciphertext, expected)| checked(fastest(|| results(ciphertext.view()))?, expected))
        .collect()
}

fn pairings(inputs: &Pairings) -> Result<f64> {
    let pairs = PairsView::parse(&inputs.file)?;
    let results = || -> Result<_> {
        let each = pairs.pairs().map(|pair| {
            let (p, q): (G1Affine, G2Affine) = (point(pair.g1)?, point(pair.g2)?);
            Ok(encode_gt(&final_exponentiation(E::miller_loop(p, q).0)))
        });
        each.collect()
    };
    checked(fastest(results)?, &inputs.expected)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inputs::{Shape, Uniform};

    #[test]
    fn every_kind_of_task_gives_its_expected_results() {
        let table = baby_steps(12).unwrap();
        let uniform = |shape| Task::Decrypt(Uniform { keys: 3, ..Uniform::new(shape, 5, 80) }.draw().unwrap());
        let pairings = Task::Pairings(Pairings::random(2).unwrap());
        for task in [uniform(Shape::Dense), uniform(Shape::Diagonal), pairings, Task::table([8, 12]).unwrap()] {
            time(&task, Some(&table)).unwrap();
        }
    }

    #[test]
    fn a_wrong_result_is_not_timed() {
        let mut inputs = Uniform::new(Shape::Diagonal, 2, 9).draw().unwrap();
        inputs.cases[0].1[0] += 1;
        let error = time(&Task::Decrypt(inputs), Some(&baby_steps(8).unwrap())).unwrap_err();
        assert!(error.to_string().contains("a result is wrong"));
    }
}
