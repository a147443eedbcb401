//! The groups in which weights are applied, written additively.

use scotopic_check::{Kernel, words};

#[derive(Clone, Copy)]
pub enum Group {
    /// Both G1 points of a coordinate.
    G1Pair,
    G2Pair,
    Fp12,
}

impl Group {
    pub const fn words(self) -> usize {
        match self {
            Group::G1Pair => 2 * words::G1,
            Group::G2Pair => 2 * words::PROJECTIVE_G2,
            Group::Fp12 => words::FP12,
        }
    }

    pub const fn add(self) -> Kernel {
        match self {
            Group::G1Pair => Kernel::G1Add,
            Group::G2Pair => Kernel::G2Add,
            Group::Fp12 => Kernel::Multiply,
        }
    }

    pub const fn subtract(self) -> Kernel {
        match self {
            Group::G1Pair => Kernel::G1Subtract,
            Group::G2Pair => Kernel::G2Subtract,
            Group::Fp12 => Kernel::MultiplyConjugate,
        }
    }

    pub const fn masked_add(self) -> Kernel {
        match self {
            Group::G1Pair => Kernel::G1MaskedAdd,
            Group::G2Pair => Kernel::G2MaskedAdd,
            Group::Fp12 => Kernel::MaskedMultiply,
        }
    }
}
