//! The kernels of [`scotopic_check::Kernel`], written once for every BN curve.

mod final_exponentiation;
mod fingerprints;
mod fp12;
mod fp2;
mod g1;
mod g2;
mod gt;
mod masked;
mod miller;
mod pairing;

use scotopic_check::{CheckedPack, Pack};
use scotopic_compiler::{Assembler, word};
use scotopic_curves::Curve;
use scotopic_isa::Operand;

pub use g2::subgroup_test_is_sound;

const X: Operand = Operand::X;
const Y: Operand = Operand::Y;
const Z: Operand = Operand::Z;
/// A base that the callee ignores.
const UNUSED: Operand = Operand::at(0);
/// The strides of a routine that repeats on the same arguments.
const IN_PLACE: [isize; 3] = [0; 3];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("on this curve the Miller loop's last point does not prove membership of G2")]
    SubgroupTest,
    #[error(transparent)]
    Check(#[from] scotopic_check::Error),
}

/// Compiles and checks every kernel for one curve.
pub fn compile(curve: &Curve) -> Result<CheckedPack, Error> {
    if !subgroup_test_is_sound(curve) {
        return Err(Error::SubgroupTest);
    }
    let mut assembler = Assembler::new(curve.p.clone());
    let gt = gt::Blocks::new(&mut assembler, curve);
    let g1_check = g1::kernels(&mut assembler, curve);
    let miller = miller::Miller::new(&mut assembler, curve, &gt);
    miller.kernels(&mut assembler);
    let exponentiation = final_exponentiation::kernel(&mut assembler, curve, &gt);
    pairing::kernel(&mut assembler, g1_check, &miller, exponentiation);
    fingerprints::kernel(&mut assembler, curve, &gt);

    let image = assembler.finish();
    Ok(CheckedPack::new(Pack {
        curve: curve.name.clone(),
        modulus: image.modulus,
        g1: curve.g1.each_ref().map(word),
        g2: std::array::from_fn(|i| word(&curve.g2[i / 2][i % 2])),
        known_answer: curve.known_answer.as_ref().map(word),
        lines: miller.lines(),
        constants: image.constants,
        reserved_words: image.reserved_words,
        program: image.program,
        routines: image.routines,
    })?)
}

/// The strides that a kernel's callers rely on.
fn strides(kernel: scotopic_check::Kernel) -> [isize; 3] {
    kernel.arguments(0).map(|argument| argument.stride)
}
