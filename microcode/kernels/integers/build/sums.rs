//! The kernels of `layout::sums`.

use num_bigint::BigUint;
use scotopic_check::{Argument, Draft};
use scotopic_compiler::power_of_two;
use scotopic_isa::{Finish, Operand, Width};

use crate::layout::sums::{Kernel, SPAN};
use crate::layout::{CHUNK_DIGITS, DIGIT_BITS, PRIMES, chunk_words, span_words, tail_words};
use crate::program::{ONE, Program, ZERO};

const X: Operand = Operand::X;
const Y: Operand = Operand::Y;
const Z: Operand = Operand::Z;

pub fn draft(width: Width, primes: &[BigUint; PRIMES]) -> Draft {
    let (chunk, tail, span) = (chunk_words(width), tail_words(width), span_words(width));
    let mut program = Program::new(width);
    let (none, sum) = (Argument::NONE, Argument::updated(span));

    program.fill(Z, span + tail, ZERO);
    program.kernel(Kernel::Clear as usize, "clear", [none.clone(), none.clone(), Argument::output(span + tail)]);

    program.add_long(Z, span, |k| Vec::from_iter((k < chunk).then_some((X + k, Y))));
    let arguments = [Argument::input(chunk), Argument::input(1).advancing(), Argument { stride: 1, ..sum.clone() }];
    program.kernel(Kernel::AddProduct as usize, "add_product", arguments);

    add_coefficients(&mut program, primes);
    let residues = Argument::updated(CHUNK_DIGITS);
    program.kernel(Kernel::AddCoefficients as usize, "add_coefficients", [residues.clone(), residues, sum.clone()]);

    program.add_long(Z, span, |k| Vec::from_iter((k < tail).then_some((X + k, ONE))));
    program.kernel(Kernel::AddCarry as usize, "add_carry", [Argument::input(tail), none, sum]);
    program.into_draft(&primes[1], SPAN)
}

/// Garner's formula: the coefficient with residues a and b is a + p h, where h = (b - a) / p modulo q.
fn add_coefficients(program: &mut Program, [p, q]: &[BigUint; PRIMES]) {
    let width = program.width;
    let inverse = (p.modinv(q).expect("the primes differ") << width.radix_bits()) % q;
    let [first, plus, minus] = [p, &inverse, &(q - &inverse)].map(|value| program.constant(value));
    for k in 0..CHUNK_DIGITS {
        program.sum(&[(X + k, minus), (Y + k, plus)], Finish::Reduce, Y + k);
    }
    for k in 0..CHUNK_DIGITS {
        program.sum(&[(X + k, ONE), (Y + k, first)], Finish::Shift, X + k);
        program.sum(&[(ZERO, ZERO)], Finish::Flush, Y + k);
    }
    // A product with a power of two moves each of a coefficient's two words to its place within a word of the span.
    let mut products = vec![Vec::new(); span_words(width)];
    for k in 0..CHUNK_DIGITS {
        let (word, bit) = (k * DIGIT_BITS / width.bits(), k * DIGIT_BITS % width.bits());
        let power = program.constant(&power_of_two(bit));
        products[word].push((X + k, power));
        products[word + 1].push((Y + k, power));
    }
    program.add_long(Z, products.len(), |word| products[word].clone());
}
