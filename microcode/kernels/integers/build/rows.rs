//! The kernels of `layout::rows`.

use scotopic_check::{Argument, Draft};
use scotopic_compiler::power_of_two;
use scotopic_isa::{Finish, Operand, Width};

use crate::layout::rows::*;
use crate::layout::tail_words;
use crate::program::{ONE, Program, ZERO};

const X: Operand = Operand::X;
const Y: Operand = Operand::Y;
const Z: Operand = Operand::Z;
/// Words for a band each.
const BANDS: [Operand; 3] = [Operand::at(WORKING), Operand::at(WORKING + BAND), Operand::at(WORKING + 2 * BAND)];

pub fn draft(width: Width) -> Draft {
    let mut program = Program::new(width);
    // At 256 bits the last is zero, and neither is used.
    let shifts = [128, 256].map(|exponent| program.constant(&power_of_two(exponent)));
    let (window, tail, none) = (window_words(width), tail_words(width), Argument::NONE);
    let step = step(&mut program, shifts[0]);

    program.fill(Z, window, ZERO);
    program.kernel(Kernel::Open as usize, "open", [none.clone(), none.clone(), Argument::output(window)]);

    program.fill(Z, BAND, X);
    program.call(step, [Z, ZERO, Z], DISCARDED);
    program.kernel(Kernel::Start as usize, "start", [Argument::input(1), none.clone(), Argument::output(BAND)]);

    program.add_long(Y, tail, |k| Vec::from_iter((k < window).then_some((Z + k, ONE))));
    program.kernel(Kernel::Close as usize, "close", [none.clone(), Argument::updated(tail), Argument::input(window)]);

    for (size, bits) in MULTIPLIER_BITS.into_iter().enumerate() {
        let words = bits.div_ceil(width.bits());
        let column = column(&mut program, words);
        strip(&mut program, step, column, shifts);
        let sum = Argument::updated(STRIP_BITS / width.bits()).advancing();
        program.kernel(generated(size), "generated", [none.clone(), sum, Argument::updated(BAND + words + 1)]);

        program.call(column, [X, Y, Z], 1);
        let [column, sum] = [Argument::input(BAND), Argument::updated(1)].map(Argument::advancing);
        program.kernel(given(size), "given", [column, sum, Argument::updated(words + 1)]);
    }
    let mut draft = program.into_draft(&(power_of_two(256) - DEFICIT), GENERATORS);
    draft.constants.resize(PARAMETERS * width.limbs(), 0);
    Draft { parameter_words: WORKING - PARAMETERS, ..draft }
}

/// A step of the generators at x, to z.
fn step(program: &mut Program, shift: Operand) -> u16 {
    // A wider core's radix is larger, so there the sum is shifted up first.
    let (square, scale) = if program.width.radix_bits() == STEP_BITS {
        (X, ONE)
    } else {
        assert_eq!(program.width.radix_bits(), STEP_BITS + 128);
        (0..BAND).for_each(|row| program.sum(&[(X + row, shift)], Finish::Flush, BANDS[2] + row));
        (BANDS[2], shift)
    };
    for row in 0..BAND {
        program.sum(&[(square + row, X + row), (Operand::at(PARAMETERS + row), scale)], Finish::Reduce, Z + row);
    }
    program.listing.end_routine([0; 3])
}

/// Adds the word at y and the column's products to the window, whose lowest word then leaves it for y.
fn column(program: &mut Program, words: usize) -> u16 {
    for k in 0..words {
        let mut products =
            Vec::from_iter((0..BAND).map(|row| (X + row, Operand::at(PARAMETERS + (1 + k) * BAND + row))));
        products.extend((k == 0).then_some((Y, ONE)).into_iter().chain([(Z + k, ONE)]));
        program.sum(&products, Finish::Shift, if k == 0 { Y } else { Z + (k - 1) });
    }
    program.sum(&[(Z + words, ONE)], Finish::Shift, Z + (words - 1));
    program.sum(&[(ZERO, ZERO)], Finish::Flush, Z + words);
    program.listing.end_routine([0; 3])
}

fn strip(program: &mut Program, step: u16, column: u16, shifts: [Operand; 2]) {
    match program.width {
        Width::W256 => (0..3).for_each(|word| {
            program.call(step, [Z, ZERO, Z], 1);
            program.call(column, [Z, Y + word, Z + BAND], 1);
        }),
        // Three digits make two words.
        Width::W384 => {
            let [low, high, _] = BANDS;
            [(Z, low), (low, high), (high, Z)]
                .into_iter()
                .for_each(|(from, to)| program.call(step, [from, ZERO, to], 1));
            for row in 0..BAND {
                program.sum(&[(low + row, ONE), (high + row, shifts[1])], Finish::Shift, low + row);
                program.sum(&[(Z + row, shifts[0])], Finish::Flush, high + row);
            }
            program.call(column, [low, Y, Z + BAND], 1);
            program.call(column, [high, Y + 1, Z + BAND], 1);
        }
    }
}
