//! The groups in which weights are applied, written additively.

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel, words};

#[derive(Clone, Copy)]
pub enum Group {
    /// Both G1 points of a coordinate.
    G1Pair,
    /// All four of its points.
    Column,
    Fp12,
}

impl Group {
    pub const fn words(self) -> usize {
        match self {
            Group::G1Pair => 2 * words::G1,
            Group::Column => words::COLUMN,
            Group::Fp12 => words::FP12,
        }
    }

    pub const fn add(self) -> Kernel {
        match self {
            Group::G1Pair => Kernel::G1Add,
            Group::Column => Kernel::ColumnAdd,
            Group::Fp12 => Kernel::Multiply,
        }
    }

    pub const fn subtract(self) -> Kernel {
        match self {
            Group::G1Pair => Kernel::G1Subtract,
            Group::Column => Kernel::ColumnSubtract,
            Group::Fp12 => Kernel::MultiplyConjugate,
        }
    }

    pub fn identity(self, pack: &CheckedPack) -> Vec<u64> {
        // Infinity is (0, 1, 0).
        let ones: &[usize] = match self {
            Group::G1Pair => &[1, 4],
            Group::Column => &[1, 4, 8, 14],
            Group::Fp12 => return pack.identity().into(),
        };
        let mut limbs = alloc::vec![0; self.words() * pack.width.limbs()];
        ones.iter().for_each(|word| limbs[word * pack.width.limbs()] = 1);
        limbs
    }
}
