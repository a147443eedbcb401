//! Instructions in the order in which they are written. Long sums need no scheduling.

use num_bigint::BigUint;
use scotopic_check::{Argument, Draft};
use scotopic_isa::{Arithmetic, Call, DATA_WORDS, Finish, Instruction, Operand, Operation, Width};

/// Every library's first constants. They are integers, not in Montgomery form.
pub const ZERO: Operand = Operand::at(0);
pub const ONE: Operand = Operand::at(1);

pub type Product = (Operand, Operand);

pub fn power_of_two(exponent: usize) -> BigUint {
    BigUint::from(1u8) << exponent
}

pub struct Program {
    pub draft: Draft,
    /// Of the routine that is being written.
    entry: u16,
}

impl Program {
    pub fn new(width: Width, modulus: &BigUint, reserved_words: usize) -> Program {
        let inverse = modulus.modinv(&power_of_two(width.radix_bits())).expect("the modulus is odd");
        let modulus = [modulus, &inverse, &(&inverse >> width.bits())].map(|row| word(width, row)).concat();
        let constants = [0u8, 1].map(|value| word(width, &value.into())).concat();
        let (program, kernels) = (Vec::new(), Vec::new());
        Program {
            draft: Draft { width, modulus, constants, parameter_words: 0, reserved_words, program, kernels },
            entry: 0,
        }
    }

    pub fn constant(&mut self, value: &BigUint) -> Operand {
        let (limbs, constants) = (word(self.draft.width, value), &mut self.draft.constants);
        Operand::at(constants.chunks(limbs.len()).position(|known| known == limbs).unwrap_or_else(|| {
            constants.extend(&limbs);
            constants.len() / limbs.len() - 1
        }))
    }

    /// Adds the products to the accumulator, and finishes with the last.
    pub fn sum(&mut self, products: &[Product], finish: Finish, dst: Operand) {
        for (index, &(a, b)) in products.iter().enumerate() {
            let (finish, dst) = if index + 1 == products.len() { (finish, dst) } else { (Finish::Keep, ZERO) };
            self.arithmetic(Operation::Mac { scale: 1, finish }, dst, a, b);
        }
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
        (0..words).for_each(|k| self.arithmetic(Operation::Add, dst + k, value, ZERO));
    }

    pub fn call(&mut self, target: u16, bases: [Operand; 3], count: usize) {
        self.draft.program.push(Instruction::Call(Call { target, bases, count: 1 }.times(count)));
    }

    /// Ends a routine, and returns its entry.
    pub fn routine(&mut self, strides: [usize; 3]) -> u16 {
        self.draft.program.push(Instruction::Ret { strides: strides.map(|by| (by % DATA_WORDS) as u16) });
        std::mem::replace(&mut self.entry, self.draft.program.len() as u16)
    }

    /// Ends a routine that callers know by this number, and returns its entry.
    pub fn kernel(&mut self, number: usize, name: &str, arguments: [Argument; 3]) -> u16 {
        assert_eq!(number, self.draft.kernels.len(), "{name} is out of order");
        let entry = self.routine(arguments.each_ref().map(|argument| argument.stride as usize));
        self.draft.kernels.push((name.into(), entry, arguments));
        entry
    }

    fn arithmetic(&mut self, operation: Operation, dst: Operand, a: Operand, b: Operand) {
        self.draft.program.push(Instruction::Arithmetic(Arithmetic { operation, dst, a, b }));
    }
}

fn word(width: Width, value: &BigUint) -> Vec<u64> {
    value.iter_u64_digits().chain(std::iter::repeat(0)).take(width.limbs()).collect()
}
