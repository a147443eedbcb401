//! The kernels, and the words that they expect. The build script reads this file too.

/// Bits in the largest modulus, whether that is n or n^2.
pub const MAX_BITS: usize = 8192;
/// Elements in the table of a step, which takes four bits.
pub const TABLE: usize = 16;

/// An element is x0 modulo n, or x0 + x1 n modulo n^2. A digit may be slightly above n.
///
/// With B for a word's range, R is B^(`words` + 1), and the element x R stands for x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// In n, and in a digit.
    pub words: usize,
    pub digits: usize,
}

/// Each takes its arguments at x, y and z, which may coincide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// z = x y / R. When it repeats, y advances.
    Multiply,
    /// z = x x / R.
    Square,
    /// z = x + y. The digits are below n if x and y's are, or if y is zero.
    Add,
    /// z = x.
    Copy,
    /// z = x R, for an integer x of an element's length.
    Import,
    /// z is the integer whose digits are x.
    Join,
    /// z = x (2 + n x) mod R, which doubles the correct bits of -1/n.
    Refine,
    /// Takes the top four bits off the word x, and multiplies z^16 by that element of the table y.
    Window,
    /// As `Window`, with z^2.
    Joint,
    /// As `Window`, with z. When it repeats, z advances.
    Lookup,
}

impl From<Kernel> for usize {
    #[inline]
    fn from(kernel: Kernel) -> usize {
        kernel as usize
    }
}

/// Addresses, in order. The three constants overlap: they are a single one among zeros.
impl Shape {
    /// Words in an element.
    pub const fn element(self) -> usize {
        self.words * self.digits
    }

    /// The element n, if there are two digits.
    pub const fn n(self) -> usize {
        0
    }

    /// The element one. A product with it divides by R.
    pub const fn unit(self) -> usize {
        self.n() + self.words
    }

    pub const fn zero(self) -> usize {
        self.unit() + 1
    }

    /// The first of the parameters, which the firmware loads: n, and a word of zero.
    pub const fn modulus(self) -> usize {
        self.zero() + self.element()
    }

    /// -1/n mod R.
    pub const fn inverse(self) -> usize {
        self.modulus() + self.words + 1
    }

    /// The element R, which stands for one.
    pub const fn one(self) -> usize {
        self.inverse() + self.words + 1
    }

    /// The element R^2. A product with it multiplies by R.
    pub const fn radix(self) -> usize {
        self.one() + self.element()
    }

    /// With one digit, the element B^`words` R. With two, the low digits of B^`words` R^2 and of R^2,
    /// and then their high digits.
    pub const fn shift(self) -> usize {
        self.radix() + self.element()
    }

    /// The first word after the parameters.
    pub const fn scratch(self) -> usize {
        self.shift() + self.digits * self.element()
    }
}
