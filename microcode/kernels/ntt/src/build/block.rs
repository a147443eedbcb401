//! Straight-line code on named words, put in an order that keeps the multiplier busy.
//!
//! The curves' compiler knows one field and places values itself. These kernels serve any modulus, work in place on
//! nearly all of a core's memory, and carry between the words of plain integers.

use std::collections::BTreeMap;

use scotopic_compiler::Term;
use scotopic_isa::{Arithmetic, Base, Finish, Operand, Operation, Slots, Unit, Width};

use crate::words::{DATA, SCRATCH, ZERO};

/// So many consecutive words.
pub fn run(first: Operand, words: usize) -> Vec<Operand> {
    (0..words).map(|i| first + i).collect()
}

/// The terms of scale · a · b · 2^(W · column) for integers of several words, each with its column.
pub fn product(scale: i8, a: &[Operand], b: &[Operand], column: usize) -> Vec<(usize, Term)> {
    let pairs = a.iter().enumerate().flat_map(|(i, &a)| b.iter().enumerate().map(move |(j, &b)| (i + j, a, b)));
    pairs.map(|(place, a, b)| (column + place, (scale, a, b))).collect()
}

/// Instructions that hold the accumulator, and so stay together.
type Chain = Vec<Arithmetic>;

/// It behaves as if its steps ran in the order in which they were given.
#[derive(Default)]
pub struct Block {
    chains: Vec<Chain>,
    scratch_used: usize,
    in_place: bool,
}

impl Block {
    /// Says that z may be x.
    pub fn in_place(&mut self) {
        self.in_place = true;
    }

    /// Scratch words are handed out in a circle, so a value must be dead before its word comes round.
    pub fn scratch(&mut self) -> Operand {
        self.scratch_used += 1;
        Operand::at(SCRATCH + (self.scratch_used - 1) % (DATA - SCRATCH))
    }

    pub fn scratch_words(&mut self, words: usize) -> Vec<Operand> {
        (0..words).map(|_| self.scratch()).collect()
    }

    pub fn add(&mut self, dst: Operand, a: Operand, b: Operand) {
        self.chains.push(vec![Arithmetic { operation: Operation::Add, dst, a, b }]);
    }

    pub fn sub(&mut self, dst: Operand, a: Operand, b: Operand) {
        self.chains.push(vec![Arithmetic { operation: Operation::Sub, dst, a, b }]);
    }

    pub fn multiply(&mut self, dst: Operand, a: Operand, b: Operand) {
        self.reduce(dst, &[(1, a, b)]);
    }

    /// dst = the sum / R mod p.
    pub fn reduce(&mut self, dst: Operand, terms: &[Term]) {
        self.chains.push(sum(dst, terms, Finish::Reduce));
    }

    /// Writes the words of an integer sum from column `first` on. Those below it pass through `dst[0]`, which must
    /// then be no operand.
    pub fn integer(&mut self, dst: &[Operand], first: usize, terms: &[(usize, Term)]) {
        let end = first + dst.len();
        let lowest = terms.iter().map(|term| term.0).fold(first, usize::min);
        let columns = (lowest..end).flat_map(|column| {
            let terms: Vec<_> = terms.iter().filter(|term| term.0 == column).map(|term| term.1).collect();
            let finish = if column + 1 == end { Finish::Flush } else { Finish::Shift };
            sum(dst[column.saturating_sub(first)], &terms, finish)
        });
        self.chains.push(columns.collect());
    }

    /// Always takes the chain that can start first, and of those a product before an addition.
    pub(super) fn schedule(self, width: Width) -> Vec<Arithmetic> {
        let mut after = self.dependencies();
        let (mut slots, mut ready, mut code) = (Slots::new(width), BTreeMap::new(), Vec::new());
        let mut left: Vec<usize> = (0..self.chains.len()).collect();
        let operands = |ready: &BTreeMap<Operand, u64>, step: &Arithmetic| {
            [step.a, step.b].iter().filter_map(|word| ready.get(word).copied()).max().unwrap_or(0)
        };
        while let Some(next) = left.iter().copied().filter(|&chain| after[chain].is_empty()).min_by_key(|&chain| {
            let (steps, unit) = (self.chains[chain].iter().zip(0..), Unit::of(self.chains[chain][0].operation));
            let start = steps.map(|(step, offset)| operands(&ready, step).saturating_sub(offset)).max().unwrap_or(0);
            (slots.earliest(unit, start), unit == Unit::Adder)
        }) {
            for step in &self.chains[next] {
                let unit = Unit::of(step.operation);
                let cycle = slots.earliest(unit, operands(&ready, step));
                slots.issue(unit, cycle);
                ready.extend(step.writes().then(|| (step.dst, cycle + slots.latency(unit))));
                code.push(*step);
            }
            left.retain(|&chain| chain != next);
            after.iter_mut().for_each(|earlier| earlier.retain(|&chain| chain != next));
        }
        code
    }

    /// For each chain, those that must come before it.
    fn dependencies(&self) -> Vec<Vec<usize>> {
        let home = |word: Operand| match word.base {
            Base::Z if self.in_place => Operand { base: Base::X, ..word },
            _ => word,
        };
        let (mut writer, mut readers) = (BTreeMap::new(), BTreeMap::<Operand, Vec<usize>>::new());
        let earlier = self.chains.iter().enumerate().map(|(index, chain)| {
            let mut earlier = Vec::new();
            for step in chain {
                for word in [step.a, step.b].map(home) {
                    earlier.extend(writer.get(&word).copied());
                    readers.entry(word).or_default().push(index);
                }
                if step.writes() {
                    earlier.extend(writer.insert(home(step.dst), index));
                    earlier.extend(readers.remove(&home(step.dst)).unwrap_or_default());
                }
            }
            earlier.retain(|&chain| chain != index);
            earlier
        });
        earlier.collect()
    }
}

fn sum(dst: Operand, terms: &[Term], finish: Finish) -> Chain {
    let nothing = [(1, Operand::at(ZERO), Operand::at(ZERO))];
    scotopic_compiler::sum(if terms.is_empty() { &nothing } else { terms }, finish, dst)
}
