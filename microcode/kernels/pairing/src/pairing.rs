//! A whole pairing.

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Fp, Label};
use scotopic_curves::Curve;

use crate::arguments::{IN_PLACE, UNUSED, X, Z, strides};
use crate::g1;
use crate::miller::Miller;

pub fn kernel(assembler: &mut Assembler, curve: &Curve, miller: &Miller, exponentiation: Label) {
    let g1_check = g1::check(assembler, curve, "single_g1_check", 1, true);
    let single_loop = miller.shared_loop(assembler, "single_miller_loop", 1);
    let plain = assembler.block("to_plain", IN_PLACE, |block| {
        block.store_all(Z, block.load_array::<{ words::FP12 }>(Z).map(Fp::plain));
    });
    assembler.routine(Kernel::Pairing.name(), strides(Kernel::Pairing), |calls| {
        calls.call(g1_check, [X, UNUSED, Z + (words::PAIRING - words::G1_VERDICT)]);
        calls.call(single_loop, [X, X + words::G1, Z]);
        calls.call(exponentiation, [UNUSED, UNUSED, Z]);
        calls.call(plain, [UNUSED, UNUSED, Z]);
    });
}
