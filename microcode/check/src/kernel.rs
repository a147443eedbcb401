//! What the firmware may call, and what each call reads and writes.

use core::ops::Range;

/// Sizes of values in data words.
///
/// Elements of Fp12 are in Montgomery form, as the coefficients of w^0 to w^5.
pub mod words {
    pub const FP12: usize = 12;
    /// Projective X, Y and Z. A common factor does not matter, so plain integers serve as they are.
    pub const G1: usize = 3;
    /// Plain x and y, then one; or any point of G2, then zero, for infinity.
    pub const G2: usize = 5;
    /// Projective X, Y and Z in Fp2. As in G1, plain integers serve as they are.
    pub const PROJECTIVE_G2: usize = 6;
    /// A ciphertext's coordinate: two points of G1, then two of G2.
    pub const COLUMN: usize = 2 * (G1 + PROJECTIVE_G2);
    /// The same with no Z, as a file holds it.
    pub const AFFINE: usize = 12;
    /// The words that one call inverts. They fill the multiplier's latency.
    pub const INVERTED: usize = 12;
    /// Zero if a point is on the curve, and zero if it is in G1.
    pub const G1_VERDICT: usize = 2;
    /// Zero if a point is on the twist; zero if it is in G2; and a word that must not be zero.
    pub const G2_VERDICT: usize = 3;
    /// The three non-zero coefficients of a line.
    pub const LINE: usize = 6;
    /// An element of GT, and the verdicts on its point of G2 and on its point of G1.
    pub const PAIRING: usize = FP12 + G2_VERDICT + G1_VERDICT;
    /// The fingerprints of one window: those of x s^k and x s^-k, for k from 0 to `WINDOW / 2 - 1`.
    pub const WINDOW: usize = 64;
    /// s^0 to s^(`WINDOW / 2 - 1`), then s^(`WINDOW - 1`).
    pub const STEP_POWERS: usize = (WINDOW / 2 + 1) * FP12;
}

use words::*;

/// The words behind one base that a kernel expects, may change, and leaves as its result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Argument {
    pub reads: Range<usize>,
    pub writes: Range<usize>,
    /// How far the base moves when the call repeats.
    pub stride: isize,
}

impl Argument {
    pub const NONE: Argument = Argument::input(0);

    pub const fn input(words: usize) -> Argument {
        Argument { reads: 0..words, writes: 0..0, stride: 0 }
    }

    pub const fn output(words: usize) -> Argument {
        Argument { reads: 0..0, writes: 0..words, stride: 0 }
    }

    pub const fn updated(words: usize) -> Argument {
        Argument { reads: 0..words, writes: 0..words, stride: 0 }
    }

    pub const fn advancing(self) -> Argument {
        Argument { stride: self.words() as isize, ..self }
    }

    pub const fn words(&self) -> usize {
        if self.reads.end > self.writes.end { self.reads.end } else { self.writes.end }
    }
}

macro_rules! kernels {
    (|$lines:ident| $($(#[$doc:meta])* $kernel:ident = $name:literal, $arguments:expr;)*) => {
        /// An entry point that every pack of some [`Purpose`] has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kernel {
            $($(#[$doc])* $kernel,)*
        }

        impl Kernel {
            pub const ALL: &[Kernel] = &[$(Kernel::$kernel),*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Kernel::$kernel => $name,)*
                }
            }

            /// The arguments at x, y and z, for a curve whose Miller loop has this many lines.
            pub const fn arguments(self, $lines: usize) -> [Argument; 3] {
                match self {
                    $(Kernel::$kernel => $arguments,)*
                }
            }
        }
    };
}

const FP12_PRODUCT: [Argument; 3] = [Argument::input(FP12), Argument::input(FP12).advancing(), Argument::output(FP12)];
const G1_SUM: [Argument; 3] = [Argument::input(2 * G1), Argument::input(2 * G1), Argument::output(2 * G1)];

const COLUMN_SUM: [Argument; 3] = [Argument::input(COLUMN), Argument::input(COLUMN), Argument::output(COLUMN)];
const G1_VERDICTS: [Argument; 3] =
    [Argument::input(2 * G1).advancing(), Argument::NONE, Argument::output(2 * G1_VERDICT).advancing()];

kernels! { |lines|
    /// z = x y. Arguments may coincide.
    Multiply = "multiply", FP12_PRODUCT;
    /// z = x conj(y), which divides in GT and before a final exponentiation. Arguments may coincide.
    MultiplyConjugate = "multiply_conjugate", FP12_PRODUCT;
    /// z = x + y for two points of G1 at once. Arguments may coincide.
    G1Add = "g1_add", G1_SUM;
    /// z = x - y for two points of G1 at once. Arguments may coincide.
    G1Subtract = "g1_subtract", G1_SUM;
    /// z = a verdict on each of the two points x.
    G1Check = "g1_check", G1_VERDICTS;
    /// The same, but any point of the curve passes.
    G1OnCurve = "g1_on_curve", G1_VERDICTS;
    /// z = the product of the Miller functions of two points x and two points y, then a verdict on each y.
    MillerLoop = "miller_loop",
        [Argument::input(2 * G1), Argument::input(2 * G2), Argument::output(FP12 + 2 * G2_VERDICT)];
    /// z = a verdict on the point y, then the lines of its Miller loop.
    KeyLines = "key_lines", [Argument::NONE, Argument::input(G2), Argument::output(G2_VERDICT + lines * LINE)];
    /// z = the Miller function of the point x and the lines y.
    KeyLoop = "key_loop", [Argument::input(G1), Argument::input(lines * LINE), Argument::output(FP12)];
    /// z = z^((p^12 - 1) / r).
    FinalExponentiation = "final_exponentiation", [Argument::NONE, Argument::NONE, Argument::updated(FP12)];
    /// z = the pairing of the two points at x, in plain form, and the verdicts on them.
    Pairing = "pairing", [Argument::input(G1 + G2).advancing(), Argument::NONE, Argument::output(PAIRING).advancing()];
    /// z = a window of fingerprints around x, by the step powers y; x moves on to the next window.
    /// A fingerprint is the plain constant coefficient.
    Fingerprints = "fingerprints",
        [Argument::updated(FP12), Argument::input(STEP_POWERS), Argument::output(WINDOW).advancing()];
    /// z = z^(1/c) up to a final exponentiation, for the c of [`Kernel::ClearCofactor`]. It works in x.
    Unscale = "unscale", [Argument::output(16 * FP12), Argument::NONE, Argument::updated(FP12)];
    /// Brings two affine columns at x into Montgomery form. z stays zero only if all their points are on their curves.
    Prepare = "prepare", [Argument::updated(2 * AFFINE).advancing(), Argument::NONE, Argument::updated(1)];
    /// z = z + y, for an affine column y that has been prepared. None of its points is infinity.
    ColumnAddAffine = "column_add_affine", [Argument::NONE, Argument::input(AFFINE), Argument::updated(COLUMN)];
    /// z = x + y for columns. Arguments may coincide.
    ColumnAdd = "column_add", COLUMN_SUM;
    /// z = x - y for columns. Arguments may coincide.
    ColumnSubtract = "column_subtract", COLUMN_SUM;
    /// Maps two points of the twist at x into G2, whose own points it multiplies by a constant c. z = the norm of each Z.
    ClearCofactor = "clear_cofactor", [Argument::updated(2 * PROJECTIVE_G2), Argument::NONE, Argument::output(2)];
    /// Inverts each word at z. Zero stays zero.
    Invert = "invert", [Argument::NONE, Argument::NONE, Argument::updated(INVERTED)];
    /// z = the two points x as a Miller loop takes them, given the inverses y of those norms.
    Affine = "affine", [Argument::input(2 * PROJECTIVE_G2), Argument::input(2), Argument::output(2 * G2)];
}

/// Which kernels a pack has. One program memory would not hold them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Purpose {
    Decryption,
    Projection,
    /// Pairings of public points alone. No other kind of pack can be loaded at run time.
    Pairing,
}

impl Purpose {
    /// A built-in curve has a pack for each of these.
    pub const BUILT_IN: [Purpose; 2] = [Purpose::Decryption, Purpose::Projection];

    pub const fn name(self) -> &'static str {
        match self {
            Purpose::Decryption => "decryption",
            Purpose::Projection => "projection",
            Purpose::Pairing => "pairing",
        }
    }

    pub fn has(self, kernel: Kernel) -> bool {
        use Kernel::*;
        match kernel {
            G1Check | Multiply | MillerLoop | FinalExponentiation | Pairing => self != Purpose::Projection,
            MultiplyConjugate | G1Add | G1Subtract | G1OnCurve | KeyLines | KeyLoop | Fingerprints | Unscale => {
                self == Purpose::Decryption
            }
            Prepare | ColumnAddAffine | ColumnAdd | ColumnSubtract | ClearCofactor | Invert | Affine => {
                self == Purpose::Projection
            }
        }
    }

    pub fn kernels(self) -> impl Iterator<Item = Kernel> {
        Kernel::ALL.iter().copied().filter(move |&kernel| self.has(kernel))
    }
}
