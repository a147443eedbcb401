//! A matrix of weights in variable time, as additions that are planned from the weights alone.
//!
//! Each row sums its terms of equal magnitude, and then follows Bos and Coster: with the two largest weights,
//! a x + b y = (a - b) x + b (x + y). The rows advance together, so that their additions make a batch.

use std::collections::{BTreeMap, BinaryHeap};

use super::group::Group;

/// Adds a register to another, or is the first to fill that.
#[derive(Clone, Copy)]
struct Operation {
    to: usize,
    from: usize,
    negate: bool,
    is_first: bool,
}

/// The first registers hold the inputs.
pub struct Chain {
    registers: usize,
    /// For each row, its result's register and its operations.
    rows: Vec<(usize, Vec<Operation>)>,
}

impl Chain {
    pub fn new(rows: &[Vec<i32>]) -> Chain {
        let mut registers = rows[0].len();
        let rows = rows.iter().map(|row| plan(row, &mut registers)).collect();
        Chain { registers, rows }
    }

    pub fn apply<G: Group>(&self, group: &G, inputs: &[G::Element]) -> Vec<G::Element> {
        let (mut registers, mut places, mut sums, mut terms) = (inputs.to_vec(), Vec::new(), Vec::new(), Vec::new());
        registers.resize(self.registers, group.identity());
        for step in 0..self.rows.iter().map(|(_, operations)| operations.len()).max().unwrap_or(0) {
            for &Operation { to, from, negate, is_first } in self.rows.iter().filter_map(|row| row.1.get(step)) {
                let term = if negate { group.negate(&registers[from]) } else { registers[from] };
                if is_first {
                    registers[to] = term;
                } else {
                    places.push(to);
                    sums.push(registers[to]);
                    terms.push(term);
                }
            }
            group.add(&mut sums, &terms);
            places.drain(..).zip(sums.drain(..)).for_each(|(place, sum)| registers[place] = sum);
            terms.clear();
        }
        self.rows.iter().map(|&(result, _)| registers[result]).collect()
    }
}

fn plan(row: &[i32], registers: &mut usize) -> (usize, Vec<Operation>) {
    let (result, mut buckets, mut operations) = (*registers, BTreeMap::new(), Vec::new());
    for (from, weight) in row.iter().enumerate().filter(|(_, weight)| **weight != 0) {
        let unused = result + 1 + buckets.len();
        let to = *buckets.entry(weight.unsigned_abs()).or_insert(unused);
        operations.push(Operation { to, from, negate: *weight < 0, is_first: to == unused });
    }
    *registers += 1 + buckets.len();

    let mut add = |to, from, is_first| operations.push(Operation { to, from, negate: false, is_first });
    let (mut weights, mut is_empty) = (BinaryHeap::from_iter(buckets), true);
    while let Some((a, x)) = weights.pop() {
        let left = match weights.peek() {
            Some(&(b, y)) if a / b < 3 => {
                add(y, x, false);
                a - b
            }
            // Halving is quicker than many subtractions.
            _ => {
                (a % 2 == 1).then(|| add(result, x, std::mem::take(&mut is_empty)));
                (a > 1).then(|| add(x, x, false));
                a / 2
            }
        };
        weights.extend((left > 0).then_some((left, x)));
    }
    (result, operations)
}
