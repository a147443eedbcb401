//! Baby and giant steps, on the appliance's own table.

use std::iter::successors;

use anyhow::{Result, anyhow};
use ark_ec::AffineRepr;
use ark_ec::pairing::Pairing;
use ark_ff::{AdditiveGroup, CyclotomicMultSubgroup, Field};
use scotopic_quadratic::table::{MAX_FINGERPRINT_BITS, Table};
use scotopic_schemes::Curve;
use scotopic_schemes::ark::fingerprint;

use super::pairing::{E, Fp12, G1Affine, G2Affine, conjugate, final_exponentiation};

fn generator() -> Fp12 {
    final_exponentiation(E::miller_loop(G1Affine::generator(), G2Affine::generator()).0)
}

/// The fingerprints of `start`, `start * step` and so on. The even halves c_k of these elements
/// obey c_(k+1) = (step + 1/step) c_k - c_(k-1), so each costs one multiplication in Fp6.
fn walk(start: Fp12, step: Fp12) -> impl Iterator<Item = u64> {
    let trace = step.c0.double();
    let halves =
        successors(Some([start.c0, (start * step).c0]), move |&[last, next]| Some([next, trace * next - last]));
    halves.map(|[half, _]| fingerprint(&half.c0.c0))
}

pub fn baby_steps(bits: u32) -> Result<Table> {
    let mut table = Table::new(Curve::default().name(), bits, MAX_FINGERPRINT_BITS)?;
    for (index, fingerprint) in (0..1 << bits).zip(walk(Fp12::ONE, generator())) {
        table.insert(index, fingerprint)?;
    }
    Ok(table)
}

pub struct Solver<'a> {
    table: &'a Table,
    generator: Fp12,
    /// An entry serves both signs, so a table of N entries covers 2N - 1 results.
    stride: i64,
    giant: Fp12,
}

impl<'a> Solver<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (generator, stride) = (generator(), (2 << table.bits()) - 1);
        Solver { table, generator, stride, giant: generator.cyclotomic_exp([stride.unsigned_abs()]) }
    }

    /// Searches outwards from zero, and confirms each match.
    pub fn solve(&self, element: Fp12, bound: u64) -> Result<i64> {
        let centres = (0..=bound as i64 + self.stride).step_by(self.stride as usize);
        let walks = walk(element, conjugate(self.giant)).zip(walk(element, self.giant));
        let mut matches = Vec::new();
        for (centre, (above, below)) in centres.zip(walks) {
            for (centre, fingerprint) in [(centre, above), (-centre, below)] {
                self.table
                    .lookup(fingerprint, |index| matches.extend([1, -1].map(|sign| centre + sign * i64::from(index))));
            }
            if let Some(result) = matches.drain(..).find(|&result| self.power(result) == element) {
                return Ok(result);
            }
        }
        Err(anyhow!("a result is beyond its key's bound"))
    }

    fn power(&self, exponent: i64) -> Fp12 {
        let power = self.generator.cyclotomic_exp([exponent.unsigned_abs()]);
        if exponent < 0 { conjugate(power) } else { power }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_results_at_the_edges_of_each_giant_step() {
        let table = baby_steps(8).unwrap();
        let solver = Solver::new(&table);
        for result in [0, 1, 255, 256, 511, 766, 767, 5000].into_iter().flat_map(|size| [size, -size]) {
            assert_eq!(solver.solve(solver.power(result), 5000).unwrap(), result);
        }
        assert!(solver.solve(solver.power(9000), 5000).is_err());
    }
}
