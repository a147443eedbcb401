//! A group operation whose second operand a mask chooses by arithmetic alone.

use scotopic_check::Kernel;
use scotopic_compiler::{Assembler, Label};

use crate::{IN_PLACE, UNUSED, X, Y, Z, strides};

/// What inversion does to a word of an element: it negates the odd ones. A unit word is one in the
/// identity, where the others are zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Even,
    Odd,
    EvenUnit,
    OddUnit,
}

pub fn kernel(assembler: &mut Assembler, kernel: Kernel, operation: Label, roles: &[Role]) {
    let [chosen] = assembler.statics([roles.len()]);
    let choose = assembler.block(&format!("{}_choice", kernel.name()), IN_PLACE, |block| {
        let [plus, minus] = block.load_array(X);
        let [even, odd] = [plus + minus, plus - minus].map(|factor| factor.reduce());
        let absent = block.integer(1) - even;
        // Even words first, as a product in Fp12 starts with them.
        let mut words: Vec<_> = roles.iter().copied().enumerate().collect();
        words.sort_by_key(|&(_, role)| matches!(role, Role::Odd | Role::OddUnit));
        for (offset, role) in words {
            let word = block.load(Y + offset);
            let choice = match role {
                Role::Even => even * word,
                Role::Odd => odd * word,
                Role::EvenUnit => even * word + absent,
                Role::OddUnit => odd * word + absent,
            };
            block.store(chosen + offset, choice);
        }
    });
    assembler.routine(kernel.name(), strides(kernel), |calls| {
        calls.call(choose, [X, Y, UNUSED]);
        calls.call(operation, [Z, chosen, Z]);
    });
}
