//! The kernels of a negacyclic transform, and the words of a core that they use. `docs/lattice.md` explains the design.
//!
//! The factors of X^n + 1 form a binary tree. Node k, from the root 1, is X^m - T\[k\]². Its children are
//! X^(m/2) - T\[k\] at 2k and X^(m/2) + T\[k\] at 2k + 1. T\[k\] is a root of unity raised to the reversed bits of k,
//! so it does not depend on n, and T\[a + b\] = T\[a\] · T\[b\] if a and b share no bit.
//!
//! Twiddles are in Montgomery form and data are not, so a transform has no factor and a product has 1/R.

#![cfg_attr(not(feature = "build"), no_std)]

#[cfg(feature = "build")]
pub mod build;

pub const MIN_DEGREE: usize = 1 << 10;
pub const MAX_DEGREE: usize = 1 << 14;
/// How many powers of two lie between those.
pub const DEGREES: usize = (MAX_DEGREE / MIN_DEGREE).ilog2() as usize + 1;

/// A polynomial is a matrix whose rows have this many coefficients.
pub const ROW: usize = 512;
/// The words of whole columns that a core transforms at once.
pub const TILE: usize = 832;
/// Cores that share a row. Each holds a slot of it.
pub const MEMBERS: usize = 4;
pub const SLOT: usize = ROW / MEMBERS;
pub const SLOTS: usize = 7;
/// Transforms stop at factors of this degree, where a schoolbook product is cheaper than three more levels.
pub const BLOCK: usize = 8;
/// Coefficients in one run of a kernel that maps a tile's coefficients to residues.
pub const MAP_GROUP: usize = 16;
/// The most coefficients that a kernel which joins residues takes at a time.
pub const JOIN_GROUP: usize = 8;

/// The coefficients of a tile that each of so many cores joins.
pub const fn share(lanes: usize) -> usize {
    TILE.div_ceil(lanes).next_multiple_of(JOIN_GROUP)
}

/// Addresses in a core's data memory.
pub mod words {
    pub const ZERO: usize = 0;
    /// The integer, not its Montgomery form.
    pub const ONE: usize = 1;
    /// 2^(W-1).
    pub const HALF: usize = 2;
    /// Parameters that differ between the cores of a team.
    pub const LANE: usize = 3;
    /// Parameters that all cores have. The pass over rows overwrites them.
    pub const SHARED: usize = 8;
    pub const SCRATCH: usize = 72;
    /// A tile, or the slots.
    pub const DATA: usize = 120;
    /// T\[1\] and those after it, or their inverses, in a pass over columns.
    pub const COLUMN_TWIDDLES: usize = 992;

    /// T\[0..8\], then their inverses. Member c of a team also has T\[8c\], T\[64c\] and their inverses at [`LANE`].
    pub const POWERS: usize = SHARED;
    /// For the row at node v: T\[32v\] and T\[256v\], each with its inverse; then the inverses of T\[v\], T\[2v\] and
    /// T\[2v + 1\].
    pub const SEEDS: usize = POWERS + 16;
    pub const SEED_WORDS: usize = 7;
    pub const UNFOLD: usize = SEEDS + 4;
    /// What [`Kernel::Twiddles`](crate::Kernel::Twiddles) writes: g, g² and g³ for a slot modulo X^128 - g, the
    /// twiddles of its subtree, and their inverses.
    pub const FOLD: usize = SEEDS + SEED_WORDS;
    pub const FORWARD: usize = FOLD + 3;
    pub const INVERSE: usize = FORWARD + 15;
    pub const TWIDDLES_END: usize = INVERSE + 15;

    pub const fn slot(index: usize) -> usize {
        DATA + index * crate::SLOT
    }
}

/// The kernels that open every library with a transform.
#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    /// Computes a slot's twiddles at z.
    Twiddles,
    /// Reduces the row at x to this core's slot, in its place.
    Fold,
    /// Takes the slot at x down to blocks, by the twiddles at y.
    Split,
    /// Undoes that, but for a factor of 16.
    Merge,
    /// Merges the four slots at x into their row, by the twiddles at y.
    Unfold,
    /// z = x · y / R, block by block, or in a library for points point by point. z is neither x nor y.
    Multiply,
    /// z += x · y / R, likewise.
    Accumulate,
    /// Each word of the tile at x becomes (x · a + b) / R, for the a and b at [`words::LANE`].
    Scale,
    /// Transforms the columns of the tile at x, for this degree, by the twiddles at y.
    Columns(usize),
    InverseColumns(usize),
}

impl Kernel {
    /// A library's own kernels are numbered from here.
    pub const COUNT: usize = 8 + 2 * DEGREES;

    pub const fn index(self) -> usize {
        match self {
            Kernel::Twiddles => 0,
            Kernel::Fold => 1,
            Kernel::Split => 2,
            Kernel::Merge => 3,
            Kernel::Unfold => 4,
            Kernel::Multiply => 5,
            Kernel::Accumulate => 6,
            Kernel::Scale => 7,
            Kernel::Columns(degree) => 8 + 2 * (degree / MIN_DEGREE).ilog2() as usize,
            Kernel::InverseColumns(degree) => Kernel::Columns(degree).index() + 1,
        }
    }
}

/// The kernels that take blocks down to points, or back.
#[derive(Clone, Copy, Debug)]
pub enum Leaves {
    /// From T\[0..64\] at x, or their inverses, computes the twiddles at z.
    Twiddles { inverse: bool },
    /// On the slot at x, by the twiddles at y.
    Butterflies { inverse: bool },
}

impl Leaves {
    /// The length of the table that [`Leaves::Twiddles`] reads.
    pub const POWERS: usize = SLOT / 2;

    pub const fn index(self) -> usize {
        match self {
            Leaves::Twiddles { inverse } => Kernel::COUNT + 2 * inverse as usize,
            Leaves::Butterflies { inverse } => Kernel::COUNT + 2 * inverse as usize + 1,
        }
    }
}

/// What a library for points has after the [`Leaves`]. Each works on slots.
#[derive(Clone, Copy, Debug)]
pub enum Pointwise {
    /// z += x.
    Add,
    /// z = -z.
    Negate,
}

impl Pointwise {
    /// Such a library's own kernels are numbered from here.
    pub const END: usize = Pointwise::Negate.index() + 1;

    pub const fn index(self) -> usize {
        Leaves::Butterflies { inverse: true }.index() + 1 + self as usize
    }
}
