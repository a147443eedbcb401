//! Writes integer arithmetic a column at a time.

use scotopic_compiler::{Listing, Term, sum};
use scotopic_isa::{Arithmetic, Call, Finish, Operand, Operation};

use crate::shape::Shape;

pub struct Code {
    pub shape: Shape,
    /// Takes the words that nothing reads.
    pub junk: Operand,
    pub listing: Listing,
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
        Code { shape, junk: Operand::at(shape.scratch()), listing: Listing::default(), next_word: shape.scratch() + 1 }
    }

    pub fn reserved_words(&self) -> usize {
        self.next_word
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
    pub fn routine(&mut self, body: impl FnOnce(&mut Code)) -> u16 {
        body(self);
        self.listing.end_routine([0; 3])
    }

    pub fn calls(&mut self, calls: impl IntoIterator<Item = Call>) {
        self.listing.calls(calls);
    }

    /// Adds the terms to the carry, and writes the sum's low word. The last column drops the rest.
    pub fn column(&mut self, terms: impl IntoIterator<Item = Term>, dst: Operand, is_last: bool) {
        let mut terms: Vec<Term> = terms.into_iter().collect();
        if terms.is_empty() {
            terms.push(self.word(0, self.unit()));
        }
        self.listing.arithmetic(sum(&terms, if is_last { Finish::Flush } else { Finish::Shift }, dst));
    }

    /// For a that is at least b.
    pub fn subtract(&mut self, a: Operand, b: Operand, dst: Operand) {
        self.listing.arithmetic([Arithmetic { operation: Operation::Sub, dst, a, b }]);
    }

    pub fn copy(&mut self, from: Operand, to: Operand, words: usize) {
        (0..words).for_each(|i| self.column([self.word(1, from + i)], to + i, true));
    }
}
