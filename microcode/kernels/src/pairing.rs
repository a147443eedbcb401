//! Whole pairings, in batches that share an inversion.

use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Fp, Label};

use crate::final_exponentiation::FinalExponentiation;
use crate::miller::Miller;
use crate::{IN_PLACE, UNUSED, X, Z, strides};

pub fn kernels(assembler: &mut Assembler, g1_check: Label, miller: &Miller, exponentiation: &FinalExponentiation) {
    let single_loop = miller.shared_loop(assembler, "single_miller_loop", 1, words::EXPONENTIATION);
    assembler.routine(Kernel::PairingStart.name(), strides(Kernel::PairingStart), |calls| {
        calls.call(g1_check, [X, UNUSED, Z + (words::PAIRING - 1)]);
        calls.call(single_loop, [X, X + words::G1, Z]);
        calls.call(exponentiation.start, [UNUSED, UNUSED, Z]);
    });
    let plain = assembler.block("to_plain", IN_PLACE, |block| {
        block.store_all(Z, block.load_array::<{ words::FP12 }>(Z).map(Fp::plain));
    });
    assembler.routine(Kernel::PairingFinish.name(), strides(Kernel::PairingFinish), |calls| {
        calls.call(exponentiation.finish, [UNUSED, UNUSED, Z]);
        calls.call(plain, [UNUSED, UNUSED, Z]);
    });
}
