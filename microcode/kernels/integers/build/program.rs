//! Instructions in the order in which they are written. Long sums need no scheduling.

use num_bigint::BigUint;
use scotopic_check::{Argument, Draft};
use scotopic_compiler::{Listing, modulus_rows, sum, word};
use scotopic_isa::{Arithmetic, Call, Finish, Operand, Operation, Width};

/// Every library's first constants. They are integers, not in Montgomery form.
pub const ZERO: Operand = Operand::at(0);
pub const ONE: Operand = Operand::at(1);

pub type Product = (Operand, Operand);

pub struct Program {
    pub width: Width,
    pub listing: Listing,
    constants: Vec<u64>,
}

impl Program {
    pub fn new(width: Width) -> Program {
        let constants = [0u8, 1].map(|value| word(width, &value.into())).concat();
        Program { width, listing: Listing::default(), constants }
    }

    pub fn constant(&mut self, value: &BigUint) -> Operand {
        let (limbs, constants) = (word(self.width, value), &mut self.constants);
        Operand::at(constants.chunks(limbs.len()).position(|known| known == limbs).unwrap_or_else(|| {
            constants.extend(&limbs);
            constants.len() / limbs.len() - 1
        }))
    }

    /// Adds the products to the accumulator, and finishes with the last.
    pub fn sum(&mut self, products: &[Product], finish: Finish, dst: Operand) {
        let terms = Vec::from_iter(products.iter().map(|&(a, b)| (1, a, b)));
        self.listing.arithmetic(sum(&terms, finish, dst));
    }

    /// Adds `products(k)` to word k of a long integer, and carries. What its last word would carry is lost.
    pub fn add_long(&mut self, long: Operand, words: usize, products: impl Fn(usize) -> Vec<Product>) {
        for k in 0..words {
            let finish = if k + 1 == words { Finish::Flush } else { Finish::Shift };
            self.sum(&[vec![(long + k, ONE)], products(k)].concat(), finish, long + k);
        }
    }

    /// `value` must be below the modulus.
    pub fn fill(&mut self, dst: Operand, words: usize, value: Operand) {
        let copy = |k| Arithmetic { operation: Operation::Add, dst: dst + k, a: value, b: ZERO };
        self.listing.arithmetic((0..words).map(copy));
    }

    pub fn call(&mut self, target: u16, bases: [Operand; 3], count: usize) {
        self.listing.calls([Call { target, bases, count: 1 }.times(count)]);
    }

    /// As [`Listing::end_kernel`].
    pub fn kernel(&mut self, number: usize, name: &str, arguments: [Argument; 3]) {
        self.listing.end_kernel(number, name, arguments);
    }

    /// A library with no parameters.
    pub fn into_draft(self, modulus: &BigUint, reserved_words: usize) -> Draft {
        let Program { width, listing: Listing { program, kernels, .. }, constants } = self;
        let modulus = modulus_rows(width, modulus);
        Draft { width, modulus, constants, parameter_words: 0, reserved_words, program, kernels }
    }
}
