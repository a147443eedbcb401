//! The kernels that need no Montgomery reduction.

use scotopic_isa::Operand;

use crate::code::{Code, terms};

/// For each digit, one pass finds whether the sum reaches n, and a second writes it.
pub fn add(code: &mut Code) {
    let (words, n) = (code.shape.words, Operand::at(code.shape.modulus()));
    let mut carry = None;
    for first in (0..code.shape.element()).step_by(words) {
        let reaches = code.scratch(1);
        let sum = |code: &Code, i: usize, times: Operand| {
            let [x, y] = [Operand::X, Operand::Y].map(|base| code.word(1, base + (first + i)));
            [x, y, (-1, n + i, times)].into_iter().chain(carry.filter(|_| i == 0))
        };
        (0..words).for_each(|i| code.column(sum(code, i, code.unit()), code.junk, false));
        code.column([code.word(1, code.unit())], reaches, true);
        (0..words).for_each(|i| code.column(sum(code, i, reaches), Operand::Z + (first + i), i + 1 == words));
        carry = Some(code.word(1, reaches));
    }
}

pub fn join(code: &mut Code) {
    let (words, element) = (code.shape.words, code.shape.element());
    let (high, n) = ((Operand::X + words, element - words), (Operand::at(code.shape.modulus()), words));
    for column in 0..element {
        let low = (column < words).then(|| code.word(1, Operand::X + column));
        code.column(terms(column, high, n).chain(low), Operand::Z + column, column + 1 == element);
    }
}
