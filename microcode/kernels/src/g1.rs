//! G1: y^2 = x^3 + b in projective coordinates.

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Block, Fp, Label};
use scotopic_curves::Curve;
use scotopic_isa::Operand;

use crate::masked::Mask;
use crate::{X, Y, Z, strides};

type Point<'b> = [Fp<'b>; 3];

/// The complete addition law of Renes, Costello and Batina, so doubling and infinity need no branch.
fn add<'b>([x1, y1, z1]: Point<'b>, [x2, y2, z2]: Point<'b>, b: i64) -> Point<'b> {
    let (yy, zz) = (y1 * y2, z1 * z2 * (3 * b));
    let [xy, minus, yz, xz, plus, xx] =
        [x1 * y2 + x2 * y1, yy - zz, y1 * z2 + y2 * z1, x1 * z2 + x2 * z1, yy + zz, x1 * x2].map(Fp::reduce);
    [xy * minus - yz * xz * (3 * b), plus * minus + xx * xz * (9 * b), yz * plus + xx * xy * 3]
}

/// z = the two points at `first`, plus what `choose` makes of the two at y.
fn add_both<'b>(block: &'b Block<'b>, curve: &Curve, first: Operand, choose: impl Fn(Point<'b>) -> Point<'b>) {
    let sums = [0, words::G1]
        .map(|offset| add(block.load_array(first + offset), choose(block.load_array(Y + offset)), curve.b));
    block.store_all(Z, sums.into_iter().flatten());
}

/// Returns the check.
pub fn kernels(assembler: &mut Assembler, curve: &Curve) -> Label {
    for (kernel, sign) in [(Kernel::G1Add, 1), (Kernel::G1Subtract, -1)] {
        assembler.aliased_block(kernel.name(), strides(kernel), |block| {
            add_both(block, curve, X, |[x, y, z]| [x, y * sign, z]);
        });
    }
    assembler.block(Kernel::G1MaskedAdd.name(), strides(Kernel::G1MaskedAdd), |block| {
        let Mask { even, odd, absent } = Mask::load(block);
        add_both(block, curve, Z, |[x, y, z]| [x * even, y * odd + absent, z * even].map(Fp::reduce));
    });
    assembler.block(Kernel::G1Check.name(), strides(Kernel::G1Check), |block| {
        let [x, y, z] = block.load_array(X);
        block.store(Z, (y * y - z * z * curve.b) * z - x * x * x);
    })
}
