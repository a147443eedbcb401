//! The kernels of `layout::spectra`.

use num_bigint::BigUint;
use scotopic_check::{Argument, Draft};
use scotopic_compiler::power_of_two;
use scotopic_isa::Finish::Reduce;
use scotopic_isa::{Operand, Width};

use crate::layout::spectra::{FORM_SIZES, FREE, Kernel, STRIP};
use crate::program::Program;

pub fn draft(width: Width, prime: &BigUint) -> Draft {
    let (x, y, z) = (Operand::X, Operand::Y, Operand::Z);
    let mut program = Program::new(width);
    let [r, r2, r3] = [1, 2, 3].map(|power| program.constant(&(power_of_two(power * width.radix_bits()) % prime)));
    let [input, output, updated] =
        [Argument::input, Argument::output, Argument::updated].map(|of| of(STRIP).advancing());

    (0..STRIP).for_each(|k| program.sum(&[(x + k, y + k)], Reduce, z + k));
    program.kernel(Kernel::Multiply as usize, "multiply", [input.clone(), input.clone(), output]);
    (0..STRIP).for_each(|k| program.sum(&[(x + k, y + k), (z + k, r)], Reduce, z + k));
    program.kernel(Kernel::MultiplyAdd as usize, "multiply_add", [input.clone(), input, updated.clone()]);
    (0..STRIP).for_each(|k| program.sum(&[(z + k, r2)], Reduce, z + k));
    program.kernel(Kernel::Rescale as usize, "rescale", [Argument::NONE, Argument::NONE, updated]);

    for (index, n) in FORM_SIZES.into_iter().enumerate() {
        program.sum(&Vec::from_iter((0..n).map(|k| (x + k, y + k))), Reduce, z);
        let dot = program.listing.end_routine([n as isize, 0, 1]);
        let rows = Operand::at(FREE - n);
        program.call(dot, [y, x + n, rows], n);
        program.call(dot, [x, rows, z], 1);
        program.sum(&[(z, r3)], Reduce, z);
        let arguments = [Argument::input(2 * n).advancing(), Argument::input(n * n), Argument::output(1).advancing()];
        program.kernel(Kernel::Form as usize + index, "form", arguments);
    }
    program.into_draft(prime, FREE)
}
