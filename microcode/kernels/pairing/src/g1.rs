//! G1: y^2 = x^3 + b in projective coordinates.

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Block, Fp, Label};
use scotopic_curves::{Curve, Family};
use scotopic_isa::Operand;

use crate::arguments::{IN_PLACE, UNUSED, X, Y, Z, strides};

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

/// The same law for a finite affine point.
pub fn add_affine<'b>([x1, y1, z1]: Point<'b>, [x2, y2]: [Fp<'b>; 2], b: i64) -> Point<'b> {
    let [yy, yz, xz, xy, xx] = [y1 * y2, y2 * z1, x2 * z1, x1 * y2 + x2 * y1, x1 * x2].map(Fp::reduce);
    let zz = z1.times_on_adder(3 * b);
    let [minus, plus, yz, xz] = [yy - zz, yy + zz, yz + y1, xz + x1].map(Fp::reduce);
    [xy * minus - yz * xz * (3 * b), plus * minus + xx * xz * (9 * b), yz * plus + xx * xy * 3]
}

/// z = x + y and z = x - y, for two points at once.
pub fn sums(assembler: &mut Assembler, curve: &Curve) -> [Label; 2] {
    [(Kernel::G1Add, 1), (Kernel::G1Subtract, -1)].map(|(kernel, sign)| {
        assembler.aliased_block(kernel.name(), strides(kernel), |block| {
            let sums = [0, words::G1].map(|offset| {
                let [x, y, z] = block.load_array(Y + offset);
                add(block.load_array(X + offset), [x, y * sign, z], curve.b)
            });
            block.store_all(Z, sums.into_iter().flatten());
        })
    })
}

/// z = a verdict on each of the `count` points at x. Without `subgroup`, any point of the curve passes.
pub fn check(assembler: &mut Assembler, curve: &Curve, name: &str, count: usize, subgroup: bool) -> Label {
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
    if curve.family == Family::Bn || !subgroup {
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
