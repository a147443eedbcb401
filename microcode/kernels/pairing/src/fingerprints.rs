//! Baby and giant steps.
//!
//! The constant coefficient of x y is linear in y: twelve products, with weights that depend on x
//! alone. Inverting y negates its odd coefficients, so the same products serve y and 1/y, and a
//! step costs six products and one reduction.

use std::ops::Add;

use scotopic_check::{Kernel, words};
use scotopic_compiler::Assembler;
use scotopic_curves::Curve;

use crate::arguments::{IN_PLACE, UNUSED, X, Y, Z, strides};
use crate::fp2::Tower;
use crate::gt;

/// Powers in one pass of the loop: enough that its tail, where it waits for the last sums, is short.
const UNROLL: usize = 8;

pub fn kernel(assembler: &mut Assembler, curve: &Curve, gt: &gt::Blocks) {
    let [weights] = assembler.statics([words::FP12]);
    let weigh = assembler.block("step_weights", IN_PLACE, |block| {
        let x = Tower { block, curve }.load::<6>(X);
        let partners = (0..6).map(|degree| if degree == 0 { x[0] } else { x[6 - degree].times_xi() });
        block.store_all(Z, partners.flat_map(|partner| [partner.re.plain(), (partner.im * curve.beta).plain()]));
    });
    let steps = assembler.block("steps", [0, (UNROLL * words::FP12) as isize, 2 * UNROLL as isize], |block| {
        for k in 0..UNROLL {
            let [even, odd] = [0, 1].map(|parity| {
                let offsets = (0..words::FP12).filter(|offset| offset / 2 % 2 == parity);
                let products =
                    offsets.map(|offset| block.load(X + offset) * block.load(Y + (k * words::FP12 + offset)));
                products.reduce(Add::add).expect("six products").reduce()
            });
            block.store_all(Z + 2 * k, [even + odd, even - odd]);
        }
    });
    assembler.routine(Kernel::Fingerprints.name(), strides(Kernel::Fingerprints), |calls| {
        calls.call(weigh, [X, UNUSED, weights]);
        calls.call(gt.multiply, [X, Y + (words::STEP_POWERS - words::FP12), X]);
        calls.repeat(words::WINDOW / 2 / UNROLL, steps, [weights, Y, Z]);
    });
}
