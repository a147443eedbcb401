//! The sizes that follow from a word's width. In Rust, words are runs of 64-bit limbs, least significant first.

use crate::{SCALE_BITS, Width};

impl Width {
    pub const WIDEST: Width = Width::ALL[Width::ALL.len() - 1];

    pub fn from_bits(bits: usize) -> Option<Width> {
        Width::ALL.iter().copied().find(|width| width.bits() == bits)
    }

    /// The narrowest that holds an integer of this many bits.
    pub fn holding(bits: usize) -> Option<Width> {
        Width::ALL.iter().copied().find(|width| width.bits() >= bits)
    }

    #[inline]
    pub const fn bits(self) -> usize {
        self as usize
    }

    #[inline]
    pub const fn bytes(self) -> usize {
        self.bits() / 8
    }

    #[inline]
    pub const fn limbs(self) -> usize {
        self.bits() / 64
    }

    #[inline]
    pub const fn beats(self) -> usize {
        self.bits() / 128
    }

    /// R is two to this power.
    pub const fn radix_bits(self) -> usize {
        self.bits() + SCALE_BITS
    }
}

/// Evaluates an expression with a width's number of limbs as a constant, so that loops over a word unroll.
#[macro_export]
macro_rules! with_limbs {
    ($width:expr, $limbs:ident => $body:expr) => {
        match $width {
            $crate::Width::W256 => {
                const $limbs: usize = $crate::Width::W256.limbs();
                $body
            }
            $crate::Width::W384 => {
                const $limbs: usize = $crate::Width::W384.limbs();
                $body
            }
        }
    };
}
