//! A block as its source wrote it, and the proof that compiled code computes just that.
//!
//! Both are evaluated over polynomials. A sum that is a factor gets a variable of its own, the same for equal sums, so
//! nothing is expanded. Results that are then equal are equal for every input.

use std::collections::BTreeMap;
use std::ops::Range;

use num_bigint::BigInt;
use scotopic_isa::{Arithmetic, Base, DATA_WORDS, Operand};

use crate::polynomial::{Memory, Polynomial};

/// Its operands are places in [`Formulas::steps`].
#[derive(Clone, Debug)]
pub enum Formula {
    Load(Operand),
    Constant(BigInt),
    Add([usize; 2]),
    Multiply([usize; 2]),
}

#[derive(Clone, Default)]
pub struct Formulas {
    pub steps: Vec<Formula>,
    /// `None` stands for a step of the compiler's own, which means nothing here.
    pub stores: Vec<(Operand, Option<usize>)>,
}

struct Evaluation<'a> {
    steps: &'a [Formula],
    before: &'a Memory,
    bases: [usize; 3],
    values: BTreeMap<usize, Polynomial>,
    /// Each sum that was a factor, as a multiple of a variable.
    factors: BTreeMap<Polynomial, Polynomial>,
}

impl Evaluation<'_> {
    fn address(&self, Operand { base, offset }: Operand) -> usize {
        let place = [Base::X, Base::Y, Base::Z].iter().position(|&own| own == base);
        (place.map_or(0, |place| self.bases[place]) + usize::from(offset)) % DATA_WORDS
    }

    fn factor(&mut self, sum: &Polynomial) -> Polynomial {
        if sum.terms().len() <= 1 {
            return sum.clone();
        } else if !self.factors.contains_key(sum) {
            let ([scale, monic], fresh) = (sum.monic(), sum.variable(DATA_WORDS + self.factors.len()));
            let multiple = &scale * self.factors.entry(monic).or_insert(fresh);
            self.factors.insert(sum.clone(), multiple);
        }
        self.factors[sum].clone()
    }

    fn product(&mut self, a: &Polynomial, b: &Polynomial) -> Polynomial {
        let is_constant = |own: &Polynomial| own.terms().all(|(variables, _)| variables.is_empty());
        if is_constant(a) || is_constant(b) { a * b } else { &self.factor(a) * &self.factor(b) }
    }

    fn value(&mut self, step: usize) -> Polynomial {
        if let Some(known) = self.values.get(&step) {
            return known.clone();
        }
        let value = match &self.steps[step] {
            &Formula::Load(home) => self.before.word(self.address(home)),
            Formula::Constant(value) => self.before.word(0).constant(value.clone()),
            &Formula::Add([a, b]) => &self.value(a) + &self.value(b),
            &Formula::Multiply(factors) => {
                let [a, b] = factors.map(|factor| self.value(factor));
                self.product(&a, &b)
            }
        };
        self.values.entry(step).or_insert(value).clone()
    }
}

impl Formulas {
    /// The code must leave each result in its word, and change no other outside `scratch`. With `aliased`, it must do
    /// so whichever of the bases are equal.
    pub fn validate(
        &self,
        code: &[Arithmetic],
        before: &Memory,
        scratch: Range<usize>,
        aliased: bool,
    ) -> Result<(), String> {
        let ways: &[[usize; 3]] = &[[1, 2, 3], [1, 1, 3], [1, 2, 1], [1, 2, 2], [1, 1, 1]];
        for way in &ways[..if aliased { ways.len() } else { 1 }] {
            let (bases, mut after) = (way.map(|quarter| quarter * DATA_WORDS / 4), before.clone());
            let mut source = Evaluation { steps: &self.steps, before, bases, values: [].into(), factors: [].into() };
            let place = |&Arithmetic { operation, dst, a, b }: &Arithmetic| {
                let [dst, a, b] = [dst, a, b].map(|operand| source.address(operand));
                Arithmetic { operation, dst, a, b }
            };
            after.run(Vec::from_iter(code.iter().map(place)), |a, b| source.product(a, b))?;
            for &(home, step) in &self.stores {
                if step.is_none() || after.written.remove(&source.address(home)) != step.map(|step| source.value(step))
                {
                    return Err(format!("{home} is not what its formula gives"));
                }
            }
            if let Some(address) = after.written.keys().find(|address| !scratch.contains(address)) {
                return Err(format!("it writes the word {address}, which is no result"));
            }
        }
        Ok(())
    }
}
