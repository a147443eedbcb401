//! Writes integer arithmetic a column at a time.

use scotopic_isa::{Arithmetic, Call, Finish, Instruction, Operand, Operation};

use crate::shape::Shape;

/// A scale and two factors.
pub type Term = (i8, Operand, Operand);

pub struct Code {
    pub shape: Shape,
    /// Takes the words that nothing reads.
    pub junk: Operand,
    program: Vec<Instruction>,
    next_word: usize,
}

/// The terms of one column of a product, for factors of these lengths. They rise along `a`.
pub fn terms(column: usize, a: (Operand, usize), b: (Operand, usize)) -> impl Iterator<Item = Term> {
    ((column + 1).saturating_sub(b.1)..a.1.min(column + 1)).map(move |i| (1, a.0 + i, b.0 + (column - i)))
}

pub fn call(target: u16, bases: [Operand; 3]) -> Call {
    Call { target, bases, count: 1 }
}

impl Code {
    pub fn new(shape: Shape) -> Code {
        Code { shape, junk: Operand::at(shape.scratch()), program: Vec::new(), next_word: shape.scratch() + 1 }
    }

    pub fn reserved_words(&self) -> usize {
        self.next_word
    }

    pub fn into_program(self) -> Vec<Instruction> {
        self.program
    }

    /// Words of the library's own.
    pub fn scratch(&mut self, words: usize) -> Operand {
        self.next_word += words;
        Operand::at(self.next_word - words)
    }

    pub fn unit(&self) -> Operand {
        Operand::at(self.shape.unit())
    }

    pub fn word(&self, scale: i8, word: Operand) -> Term {
        (scale, word, self.unit())
    }

    /// Returns its entry.
    pub fn routine(&mut self, strides: [usize; 3], body: impl FnOnce(&mut Code)) -> u16 {
        let entry = self.program.len() as u16;
        body(self);
        self.program.push(Instruction::Ret { strides: strides.map(|stride| stride as u16) });
        entry
    }

    pub fn calls(&mut self, calls: impl IntoIterator<Item = Call>) {
        self.program.extend(calls.into_iter().map(Instruction::Call));
    }

    /// Adds the terms to the carry, and writes the sum's low word. The last column drops the rest.
    pub fn column(&mut self, terms: impl IntoIterator<Item = Term>, dst: Operand, is_last: bool) {
        let mut terms: Vec<Term> = terms.into_iter().collect();
        let last = terms.pop().unwrap_or(self.word(0, self.unit()));
        terms.into_iter().for_each(|term| self.mac(term, Finish::Keep, Operand::at(0)));
        self.mac(last, if is_last { Finish::Flush } else { Finish::Shift }, dst);
    }

    /// For a that is at least b.
    pub fn subtract(&mut self, a: Operand, b: Operand, dst: Operand) {
        self.program.push(Instruction::Arithmetic(Arithmetic { operation: Operation::Sub, dst, a, b }));
    }

    pub fn copy(&mut self, from: Operand, to: Operand, words: usize) {
        (0..words).for_each(|i| self.column([self.word(1, from + i)], to + i, true));
    }

    fn mac(&mut self, (scale, a, b): Term, finish: Finish, dst: Operand) {
        let operation = Operation::Mac { scale, finish };
        self.program.push(Instruction::Arithmetic(Arithmetic { operation, dst, a, b }));
    }
}
