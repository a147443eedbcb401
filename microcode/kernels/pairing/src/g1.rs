//! G1: y^2 = x^3 + b in projective coordinates.

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Block, Fp, Label};
use scotopic_curves::{Curve, Family};
use scotopic_isa::Operand;

use crate::arguments::{IN_PLACE, UNUSED, X, Y, Z, strides};
use crate::masked::Mask;

type Point<'b> = [Fp<'b>; 3];

/// The complete addition law of Renes, Costello and Batina, so doubling and infinity need no branch.
fn add<'b>([x1, y1, z1]: Point<'b>, [x2, y2, z2]: Point<'b>, b: i64) -> Point<'b> {
    let (yy, zz) = (y1 * y2, z1 * z2 * (3 * b));
    let [xy, minus, yz, xz, plus, xx] =
        [x1 * y2 + x2 * y1, yy - zz, y1 * z2 + y2 * z1, x1 * z2 + x2 * z1, yy + zz, x1 * x2].map(Fp::reduce);
    [xy * minus - yz * xz * (3 * b), plus * minus + xx * xz * (9 * b), yz * plus + xx * xy * 3]
}

/// The same law for equal points.
fn double<'b>([x, y, z]: Point<'b>, b: i64) -> Point<'b> {
    let (yy, zz) = (y * y, z * z * (3 * b));
    let [minus, xy, yz, plus, zz, yy] = [yy - zz * 3, x * y, y * z, yy + zz, zz, yy].map(Fp::reduce);
    [xy * minus * 2, minus * plus + yy * zz * 8, yy * yz * 8]
}

/// z = the two points at `first`, plus what `choose` makes of the two at y.
fn add_both<'b>(block: &'b Block<'b>, curve: &Curve, first: Operand, choose: impl Fn(Point<'b>) -> Point<'b>) {
    let sums = [0, words::G1]
        .map(|offset| add(block.load_array(first + offset), choose(block.load_array(Y + offset)), curve.b));
    block.store_all(Z, sums.into_iter().flatten());
}

pub fn sums(assembler: &mut Assembler, curve: &Curve) {
    for (kernel, sign) in [(Kernel::G1Add, 1), (Kernel::G1Subtract, -1)] {
        assembler.aliased_block(kernel.name(), strides(kernel), |block| {
            add_both(block, curve, X, |[x, y, z]| [x, y * sign, z]);
        });
    }
    assembler.block(Kernel::G1MaskedAdd.name(), strides(Kernel::G1MaskedAdd), |block| {
        let Mask { even, odd, absent } = Mask::load(block);
        add_both(block, curve, Z, |[x, y, z]| [x * even, y * odd + absent, z * even].map(Fp::reduce));
    });
}

/// z = a verdict on each of the `count` points at x.
pub fn check(assembler: &mut Assembler, curve: &Curve, name: &str, count: usize) -> Label {
    let strides = [count * words::G1, 0, count * words::G1_VERDICT].map(|by| by as isize);
    let offsets = || (0..count).map(|i| i * words::G1);
    // `multiples` holds t^2 times each point, on a curve that has points outside G1.
    let verdicts = |block: &Block, multiples: Option<Operand>| {
        for (i, offset) in offsets().enumerate() {
            let [x, y, z] = block.load_array(X + offset);
            let outside = multiples.map_or(block.integer(0), |multiples| {
                let [tx, ty, tz] = block.load_array(multiples + offset);
                let [dx, dy] = [tx * z - x * block.constant(&curve.cube_root()) * tz, ty * z + y * tz].map(Fp::reduce);
                // A norm, which is zero only if both are.
                dx * dx - dy * dy * curve.beta
            });
            block.store_all(Z + i * words::G1_VERDICT, [(y * y - z * z * curve.b) * z - x * x * x, outside]);
        }
    };
    if curve.family == Family::Bn {
        return assembler.block(name, strides, |block| verdicts(block, None));
    }

    // Scaling x by the cube root, plus t^2, is a map of degree t^4 - t^2 + 1 = r. So it takes only G1 to infinity.
    let [multiples, bases] = assembler.statics([count * words::G1; 2]);
    let mut step = |step: &str, body: &dyn for<'b> Fn(&'b Block<'b>, usize) -> Point<'b>| {
        assembler.block(&format!("{name}_{step}"), IN_PLACE, |block| {
            block.store_all(Z, Vec::from_iter(offsets().flat_map(|offset| body(block, offset))));
        })
    };
    let copy = step("copy", &|block, offset| block.load_array(X + offset));
    let twice = step("double", &|block, offset| double(block.load_array(Z + offset), curve.b));
    let plus = step("add", &|block, offset| add(block.load_array(Z + offset), block.load_array(Y + offset), curve.b));
    let end = assembler.block(&format!("{name}_verdict"), IN_PLACE, |block| verdicts(block, Some(multiples)));
    let times_t = assembler.routine(&format!("{name}_times_t"), IN_PLACE, |calls| {
        let bits: Vec<_> = (0..curve.t.bits() - 1).rev().map(|bit| curve.t.magnitude().bit(bit)).collect();
        calls.call(copy, [multiples, UNUSED, bases]);
        for run in bits.split_inclusive(|&bit| bit) {
            calls.repeat(run.len(), twice, [UNUSED, UNUSED, multiples]);
            calls.repeat(run[run.len() - 1].into(), plus, [UNUSED, bases, multiples]);
        }
    });
    assembler.routine(name, strides, |calls| {
        calls.call(copy, [X, UNUSED, multiples]);
        calls.repeat(2, times_t, [UNUSED; 3]);
        calls.call(end, [X, UNUSED, Z]);
    })
}
