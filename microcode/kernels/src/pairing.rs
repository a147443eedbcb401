//! A whole pairing.

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Fp, Label};

use crate::miller::Miller;
use crate::{IN_PLACE, UNUSED, X, Z, strides};

pub fn kernel(assembler: &mut Assembler, g1_check: Label, miller: &Miller, exponentiation: Label) {
    let single_loop = miller.shared_loop(assembler, "single_miller_loop", 1);
    let plain = assembler.block("to_plain", IN_PLACE, |block| {
        block.store_all(Z, block.load_array::<{ words::FP12 }>(Z).map(Fp::plain));
    });
    assembler.routine(Kernel::Pairing.name(), strides(Kernel::Pairing), |calls| {
        calls.call(g1_check, [X, UNUSED, Z + (words::PAIRING - 1)]);
        calls.call(single_loop, [X, X + words::G1, Z]);
        calls.call(exponentiation, [UNUSED, UNUSED, Z]);
        calls.call(plain, [UNUSED, UNUSED, Z]);
    });
}
