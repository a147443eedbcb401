//! The kernels' numbers and parameters, which the build script reads too.

use core::ops::Range;

use scotopic_isa::Width;
use scotopic_ntt_kernels::{Pointwise, TILE};

/// Coefficients in one run of [`Kernel::Add`].
pub const SUMMANDS: usize = TILE / 4;

/// How far a library's transforms go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// The cheapest way to one product.
    Blocks,
    /// For values that stay transformed, and are rotated there. All its coefficients are in planes.
    Points,
}

/// The sizes that a library is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Of q.
    pub words: usize,
    /// Residues that are joined into one integer, which has as many words.
    pub lanes: usize,
}

/// Where the parameters stand, in words from `words::SHARED`. X is a joined integer, and B is 2^W.
pub struct Layout {
    pub modulus: Range<usize>,
    /// B^words - q.
    pub negated: Range<usize>,
    /// B^words less the least coefficient that stands for a negative one.
    pub threshold: Range<usize>,
    /// X is the sum of each residue times its weight, less the nearest multiple of `product`, plus `offset`.
    pub weights: Range<usize>,
    pub product: Range<usize>,
    pub offset: Range<usize>,
    /// B^length / q, for what is reduced modulo q: X, or its scaled value.
    pub reciprocal: Range<usize>,
    pub short_reciprocal: Range<usize>,
    /// t · B^(lanes + words) / q. It fits only if q is above t · B^(words - 1).
    pub ratio: Range<usize>,
    /// What is added to the scaled value.
    pub correction: Range<usize>,
}

impl Shape {
    /// In ascending order of cost.
    pub fn all(width: Width, domain: Domain) -> impl Iterator<Item = Shape> {
        let sizes: &[_] = match (width, domain) {
            (Width::W256, Domain::Blocks) => &[(1, 1), (1, 2), (2, 3), (2, 5)],
            (Width::W256, Domain::Points) => &[(1, 1), (1, 2), (2, 5)],
            (Width::W384, Domain::Blocks) => &[(1, 1), (1, 2), (2, 2), (2, 3)],
            (Width::W384, Domain::Points) => &[(1, 1), (1, 2), (2, 3)],
        };
        sizes.iter().map(|&(words, lanes)| Shape { words, lanes })
    }

    /// Of each weight.
    pub fn weight_words(self) -> usize {
        (self.lanes - 1).max(1)
    }

    pub fn layout(self) -> Layout {
        let (Shape { words, lanes }, mut end) = (self, 0);
        let mut next = |words: usize| {
            end += words;
            end - words..end
        };
        Layout {
            modulus: next(words),
            negated: next(words),
            threshold: next(words),
            weights: next(lanes * self.weight_words()),
            product: next(lanes),
            offset: next(lanes),
            reciprocal: next(lanes + words),
            short_reciprocal: next(2 * words + 1),
            ratio: next(lanes + 1),
            correction: next(words + 1),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    /// Maps a coefficient to the residue of its representative in (-q/2, q/2]. The lane has 1 and B in Montgomery form.
    Lift,
    /// Maps a word to one of its signed digits. The lane has the power of two that moves the digit to the top, the
    /// digits' base, and what to take off.
    Digit,
    /// Maps a word to its remainder by d. The lane has B² / d in two words, and d.
    Remainder,
    /// Joins residues, and reduces X modulo q.
    Reduce,
    /// Joins residues, and reduces the integer nearest to t · X / q, with its correction, modulo q.
    Round,
    /// x += y modulo q, for blocks alone. Each holds the low words of [`SUMMANDS`] coefficients, then their next words.
    Add,
    /// The same, with each coefficient's words together.
    AddFactors,
}

impl Kernel {
    pub fn number(self, domain: Domain) -> usize {
        self as usize + if domain == Domain::Blocks { scotopic_ntt_kernels::Kernel::COUNT } else { Pointwise::END }
    }
}
