//! What the kernels and their callers agree on. The build script reads this file too, and uses all of it.

use scotopic_isa::Width;

/// A product is transformed modulo this many of the transform's primes, from the first on.
pub const PRIMES: usize = 2;
/// A long integer is a polynomial in 2 to this power.
pub const DIGIT_BITS: usize = 216;
/// The product of the primes is above 2 to this power, so a coefficient below that is exact.
pub const COEFFICIENT_BITS: usize = 511;

/// The digits of a chunk, which is the part of a sum that one core takes.
pub const CHUNK_DIGITS: usize = 128;
pub const CHUNK_BITS: usize = CHUNK_DIGITS * DIGIT_BITS;
/// What a chunk may carry into the next.
pub const TAIL_BITS: usize = 3072;

/// Words in a chunk.
pub const fn chunk_words(width: Width) -> usize {
    CHUNK_BITS / width.bits()
}

/// Words in a chunk's tail.
pub const fn tail_words(width: Width) -> usize {
    TAIL_BITS / width.bits()
}

/// Words in a chunk and its tail.
pub const fn span_words(width: Width) -> usize {
    chunk_words(width) + tail_words(width)
}

pub mod sums {
    #[derive(Clone, Copy)]
    pub enum Kernel {
        /// Zeroes a span at z, and another tail behind it.
        Clear,
        /// Adds the chunk at x times the word at y to the span at z. Repeats move y and z.
        AddProduct,
        /// Adds a chunk of coefficients to the span at z. It overwrites their residues, at x and y.
        AddCoefficients,
        /// Adds the tail at x to the span at z.
        AddCarry,
    }

    /// Arguments may start here.
    pub const SPAN: usize = 256;
}

/// Arithmetic on the points of transforms. R is Montgomery's radix.
pub mod spectra {
    #[derive(Clone, Copy)]
    pub enum Kernel {
        /// z = x y / R, for a [`STRIP`]. Repeats move all three.
        Multiply,
        /// z += x y / R, likewise.
        MultiplyAdd,
        /// z = z R, likewise.
        Rescale,
        /// One for each of the [`FORM_SIZES`] n: z = u' B v, with u and v at x and the rows of B at y. Repeats
        /// move x and z.
        Form,
    }

    pub const STRIP: usize = 16;
    pub const FORM_SIZES: [usize; 2] = [12, 23];
    /// Arguments may start here.
    pub const FREE: usize = 32;
}

pub mod rows {
    use super::*;

    #[derive(Clone, Copy)]
    pub enum Kernel {
        /// Zeroes the window at z.
        Open,
        /// Sets the generators at z to the word at x, and takes their first [`DISCARDED`] steps.
        Start,
        /// Adds the window at z to the tail at y.
        Close,
        /// Two for each of the [`MULTIPLIER_BITS`]; see [`generated`] and [`given`].
        Columns,
    }

    /// Adds each generator's next [`STRIP_BITS`] times its multiplier to the strip at y. The generators are at z,
    /// and the window follows them. Repeats move y.
    pub const fn generated(size: usize) -> usize {
        Kernel::Columns as usize + 2 * size
    }

    /// Adds each word of the column at x times its multiplier to the word at y. The window is at z. Repeats move x
    /// and y.
    pub const fn given(size: usize) -> usize {
        generated(size) + 1
    }

    pub const DEFICIT: u64 = 189;
    pub const STEP_BITS: usize = 263;
    /// After these steps, a digit's degree in the seed is above the number of rows in any key.
    pub const DISCARDED: usize = 16;
    /// Three digits, which are a whole number of words at every width.
    pub const STRIP_BITS: usize = 768;

    /// The rows that a core works on together. Their steps hide each other's latency.
    pub const BAND: usize = 32;
    pub const MULTIPLIER_BITS: [usize; 4] = [1024, 1536, 2048, 2560];

    /// The window holds what the columns so far carry into the next ones.
    pub const fn window_words(width: Width) -> usize {
        MULTIPLIER_BITS[3].div_ceil(width.bits()) + 1
    }

    /// A band's seeds, then its multipliers' first words, then their second words, and so on.
    pub const PARAMETERS: usize = 4;
    /// The kernels' own words.
    pub const WORKING: usize = PARAMETERS + BAND * window_words(Width::W256);
    /// Arguments may start here.
    pub const GENERATORS: usize = WORKING + 3 * BAND;
}
