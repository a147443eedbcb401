//! A program whose author chooses each instruction's words and place.

use scotopic_check::Argument;
use scotopic_isa::{Arithmetic, Call, DATA_WORDS, Finish, Instruction, Operand, Operation};

/// scale · a · b.
pub type Term = (i8, Operand, Operand);

/// Adds the terms to the accumulator, and finishes with the last of them.
pub fn sum(terms: &[Term], finish: Finish, dst: Operand) -> Vec<Arithmetic> {
    assert!(!terms.is_empty(), "only a product can finish a sum");
    let steps = terms.iter().enumerate().map(|(i, &(scale, a, b))| {
        let (finish, dst) = if i + 1 == terms.len() { (finish, dst) } else { (Finish::Keep, Operand::at(0)) };
        Arithmetic { operation: Operation::Mac { scale, finish }, dst, a, b }
    });
    steps.collect()
}

/// Routines, written one after another. The public fields are those of a [`scotopic_check::Draft`].
#[derive(Clone, Default)]
pub struct Listing {
    pub program: Vec<Instruction>,
    pub kernels: Vec<(String, u16, [Argument; 3])>,
    /// Of the routine that is being written.
    entry: u16,
}

impl Listing {
    pub fn arithmetic(&mut self, steps: impl IntoIterator<Item = Arithmetic>) {
        self.program.extend(steps.into_iter().map(Instruction::Arithmetic));
    }

    pub fn calls(&mut self, calls: impl IntoIterator<Item = Call>) {
        self.program.extend(calls.into_iter().map(Instruction::Call));
    }

    /// Returns the routine's entry.
    pub fn end_routine(&mut self, strides: [isize; 3]) -> u16 {
        self.program.push(Instruction::Ret { strides: strides.map(|by| by.rem_euclid(DATA_WORDS as isize) as u16) });
        std::mem::replace(&mut self.entry, self.program.len() as u16)
    }

    /// Ends a routine with its arguments' strides, and exports it.
    pub fn end_kernel(&mut self, number: usize, name: &str, arguments: [Argument; 3]) {
        let entry = self.end_routine(arguments.each_ref().map(|argument| argument.stride));
        self.export(number, name, entry, arguments);
    }

    /// Callers know a kernel by its number, so kernels must be exported in that order.
    pub fn export(&mut self, number: usize, name: &str, entry: u16, arguments: [Argument; 3]) {
        assert_eq!(number, self.kernels.len(), "{name} is out of order");
        self.kernels.push((name.into(), entry, arguments));
    }
}
