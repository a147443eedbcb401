//! Products divided by R. Each digit takes three phases:
//!
//! 1. the columns of its sum T that lie below R;
//! 2. q = -T/n mod R;
//! 3. the columns of T + q n from R on.
//!
//! R is a word longer than n, so the result needs no final subtraction. The low digit's q comes off the
//! high digit's sum.

use scotopic_compiler::Term;
use scotopic_isa::{Call, Operand};

use crate::code::{Code, call, terms};

const X: Operand = Operand::X;
const Y: Operand = Operand::Y;
const Z: Operand = Operand::Z;

/// One digit's working words.
#[derive(Clone, Copy)]
struct Digit {
    /// T mod R, and then the two words that it carries.
    sum: Operand,
    quotient: Operand,
    /// The quotient that comes off its sum.
    debt: Option<Operand>,
}

/// The entries of a digit's first and third phases.
#[derive(Clone, Copy)]
struct Phases {
    digit: Digit,
    below: u16,
    above: u16,
}

pub struct Montgomery {
    words: usize,
    inverse: Operand,
    /// z = x y mod R.
    truncated: u16,
    product: Vec<Phases>,
    square: Vec<Phases>,
}

/// Column `column` of one digit's sum of products.
fn sum(words: usize, column: usize, is_high: bool, is_square: bool) -> Vec<Term> {
    let of = |a, b| terms(column, (a, words), (b, words));
    let mut sum: Vec<Term> = match (is_high, is_square) {
        (false, false) => of(X, Y).collect(),
        (false, true) => of(X, X).filter(|(_, a, b)| a <= b).map(|(_, a, b)| (1 + i8::from(a < b), a, b)).collect(),
        (true, false) => of(X, Y + words).chain(of(X + words, Y)).collect(),
        (true, true) => of(X, X + words).map(|(_, a, b)| (2, a, b)).collect(),
    };
    // The words that were written last are read last.
    sum.sort_by_key(|(_, a, b)| (usize::from(a.offset) % words).max(usize::from(b.offset) % words));
    sum
}

fn below(code: &mut Code, digit: Digit, is_square: bool) {
    let words = code.shape.words;
    for column in 0..=words {
        let debt = digit.debt.map(|debt| code.word(-1, debt + column));
        code.column(sum(words, column, debt.is_some(), is_square).into_iter().chain(debt), digit.sum + column, false);
    }
    // A debt may leave a carry of minus one. It is stored as one more.
    code.column(digit.debt.map(|_| code.word(1, code.unit())), digit.sum + (words + 1), false);
    code.column([], digit.sum + (words + 2), true);
}

fn above(code: &mut Code, digit: Digit, is_square: bool) {
    let (words, n) = (code.shape.words, Operand::at(code.shape.modulus()));
    let multiple = |column| terms(column, (digit.quotient, words + 1), (n, words));
    // The part below R is a multiple of R. Its two top columns are short of it by at most (words + 1) B^words,
    // so adding a little more than that gives the exact carry.
    code.column(multiple(words - 1), code.junk, false);
    let rounded = [code.word(1, digit.sum + words), code.word(words as i8 + 2, code.unit())];
    code.column(rounded.into_iter().chain(multiple(words)), code.junk, false);
    for (i, column) in (words + 1..=2 * words).enumerate() {
        let mut terms = sum(words, column, digit.debt.is_some(), is_square);
        terms.extend((i < 2).then(|| code.word(1, digit.sum + column)));
        terms.extend(digit.debt.filter(|_| i == 0).map(|_| code.word(-1, code.unit())));
        code.column(terms.into_iter().chain(multiple(column)), Z + i, i + 1 == words);
    }
}

impl Montgomery {
    pub fn new(code: &mut Code, has_square: bool) -> Montgomery {
        let words = code.shape.words;
        let truncated = code.routine(|code| {
            (0..=words).for_each(|i| code.column(terms(i, (X, words + 1), (Y, words + 1)), Z + i, i == words));
        });
        let mut digits: Vec<Digit> = Vec::new();
        for _ in 0..code.shape.digits {
            let debt = digits.last().map(|low| low.quotient);
            digits.push(Digit { sum: code.scratch(words + 3), quotient: code.scratch(words + 1), debt });
        }
        let mut phases = |is_square| {
            let phases = digits.iter().map(|&digit| Phases {
                digit,
                below: code.routine(|code| below(code, digit, is_square)),
                above: code.routine(|code| above(code, digit, is_square)),
            });
            phases.collect::<Vec<_>>()
        };
        let product = phases(false);
        let square = if has_square { phases(true) } else { product.clone() };
        Montgomery { words, inverse: Operand::at(code.shape.inverse()), truncated, product, square }
    }

    /// The high digit is written first, as its sum reads the low digits that z may share.
    fn calls(&self, digits: &[Phases], [x, y, z]: [Operand; 3]) -> Vec<Call> {
        let quotients = digits.iter().flat_map(|Phases { digit, below, .. }| {
            [call(*below, [x, y, z]), call(self.truncated, [digit.sum, self.inverse, digit.quotient])]
        });
        let results = digits.iter().enumerate().rev().map(|(i, phases)| call(phases.above, [x, y, z + i * self.words]));
        quotients.chain(results).collect()
    }

    pub fn product(&self, x: Operand, y: Operand, z: Operand) -> Vec<Call> {
        self.calls(&self.product, [x, y, z])
    }

    pub fn square(&self, x: Operand, z: Operand) -> Vec<Call> {
        self.calls(&self.square, [x, x, z])
    }

    /// With two digits, each is a sum over the integer's two halves, which is the form of a product's high digit.
    pub fn import(&self, code: &mut Code) {
        let (words, shape) = (self.words, code.shape);
        let [low, high] = self.product[..] else { return code.calls(self.product(X, Operand::at(shape.radix()), Z)) };
        let (shift, held) = (Operand::at(shape.shift()), low.digit.sum);
        code.copy(Operand::at(shape.zero()), low.digit.quotient, words + 1);
        code.calls(self.calls(&[high], [X, shift, held]));
        code.copy(high.digit.quotient, low.digit.quotient, words + 1);
        code.calls(self.calls(&[high], [X, shift + shape.element(), Z + words]));
        code.copy(held, Z, words);
    }

    pub fn refine(&self, code: &mut Code) {
        let Digit { sum, quotient, .. } = self.product[0].digit;
        code.calls([call(self.truncated, [X, Operand::at(code.shape.modulus()), sum])]);
        for i in 0..=self.words {
            let two = (i == 0).then(|| code.word(2, code.unit()));
            code.column(two.into_iter().chain([code.word(1, sum + i)]), sum + i, i == self.words);
        }
        code.calls([call(self.truncated, [sum, X, quotient])]);
        code.copy(quotient, Z, self.words + 1);
    }
}
