//! The semidefinite relaxation of the largest `z' M' D M z` on the cube, in Burer and Monteiro's low-rank form.
//!
//! Each z[i] becomes a vector of length at most 1, and each in turn moves to its best place. A sweep costs 2 `RANK`
//! products for each weight of M, since M' D M is never formed.

use std::array;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) struct Ascent<const RANK: usize> {
    vectors: Vec<[f32; RANK]>,
    /// M times the vectors.
    hidden: Vec<[f32; RANK]>,
    multipliers: Vec<f32>,
}

fn add<const RANK: usize>(sum: &mut [f32; RANK], factor: f32, term: &[f32; RANK]) {
    *sum = array::from_fn(|r| sum[r] + factor * term[r]);
}

fn square(vector: &[f32]) -> f32 {
    vector.iter().map(|value| value * value).sum()
}

impl<const RANK: usize> Ascent<RANK> {
    pub fn new(coordinates: usize) -> Self {
        let (mut rng, limit) = (ChaCha8Rng::seed_from_u64(0), (RANK as f32).sqrt().recip());
        let vectors = (0..coordinates).map(|_| array::from_fn(|_| rng.gen_range(-limit..limit))).collect();
        Ascent { vectors, hidden: Vec::new(), multipliers: vec![0.0; coordinates] }
    }

    /// Goes on from where it stands, for M column by column and D's diagonal. Gives the value that it reaches.
    pub fn climb(&mut self, columns: &[f32], weights: &[f32], sweeps: usize) -> f32 {
        let columns = || columns.chunks_exact(weights.len());
        self.hidden = vec![[0.0; RANK]; weights.len()];
        for (column, vector) in columns().zip(&self.vectors) {
            self.hidden.iter_mut().zip(column).for_each(|(unit, &entry)| add(unit, entry, vector));
        }
        for _ in 0..sweeps {
            for ((column, vector), multiplier) in columns().zip(&mut self.vectors).zip(&mut self.multipliers) {
                // In this vector v alone, the value is own |v|^2 + 2 pull . v and a constant.
                let (mut pull, mut own) = ([0.0; RANK], 0.0);
                for ((unit, entry), weight) in self.hidden.iter().zip(column).zip(weights) {
                    add(&mut pull, weight * entry, unit);
                    own += weight * entry * entry;
                }
                add(&mut pull, -own, vector);
                let length = square(&pull).sqrt();
                *multiplier = (length + own).max(0.0);
                let divisor = length.max(-own);
                if divisor > 1e-18 {
                    let mut change = vector.map(|value| -value);
                    add(&mut change, divisor.recip(), &pull);
                    add(vector, 1.0, &change);
                    self.hidden.iter_mut().zip(column).for_each(|(unit, &entry)| add(unit, entry, &change));
                }
            }
        }
        self.squares().zip(weights).map(|(square, weight)| square * weight).sum()
    }

    pub fn vectors(&self) -> &[[f32; RANK]] {
        &self.vectors
    }

    pub fn hidden(&self) -> &[[f32; RANK]] {
        &self.hidden
    }

    /// What stands for each hidden unit's square.
    pub fn squares(&self) -> impl Iterator<Item = f32> {
        self.hidden.iter().map(|unit| square(unit))
    }

    /// Lagrange's, for each limit on a length. At the optimum they solve the dual.
    pub fn multipliers(&self) -> &[f32] {
        &self.multipliers
    }
}
