//! A library under construction.

use num_bigint::BigUint;
use scotopic_check::{Argument, Draft};
use scotopic_isa::{Call, Instruction, Operand, Width};

use super::tables::{limbs, modulus_rows};
use super::{Block, primes, transform};
use crate::words::{DATA, LANE, SCRATCH};

/// The transform's kernels, and any that a scheme adds.
#[derive(Clone)]
pub struct Program {
    width: Width,
    modulus: Vec<u64>,
    code: Vec<Instruction>,
    kernels: Vec<(String, u16, [Argument; 3])>,
}

impl Program {
    pub fn new(width: Width) -> Program {
        let modulus = modulus_rows(width, &primes(width)[0]);
        let mut program = Program { width, modulus, code: Vec::new(), kernels: Vec::new() };
        transform::add(&mut program);
        program
    }

    /// Returns the block's entry.
    pub fn block(&mut self, strides: [usize; 3], body: impl FnOnce(&mut Block)) -> u16 {
        let mut block = Block::default();
        body(&mut block);
        self.append(block.schedule(self.width).into_iter().map(Instruction::Arithmetic), strides)
    }

    /// Each call is an entry, a count and the bases.
    pub fn routine(&mut self, calls: impl IntoIterator<Item = (u16, usize, [Operand; 3])>) -> u16 {
        let calls = calls.into_iter().map(|(target, count, bases)| Call { target, bases, count: 1 }.times(count));
        self.append(calls.map(Instruction::Call), [0; 3])
    }

    /// A routine that runs a block so many times.
    pub fn repeated(&mut self, count: usize, strides: [usize; 3], body: impl FnOnce(&mut Block)) -> u16 {
        let block = self.block(strides, body);
        self.routine([(block, count, [Operand::X, Operand::Y, Operand::Z])])
    }

    /// Kernels must be exported in the order of their numbers.
    pub fn export(&mut self, number: usize, name: &str, entry: u16, arguments: [Argument; 3]) {
        assert_eq!(number, self.kernels.len(), "{name} is out of order");
        self.kernels.push((name.into(), entry, arguments));
    }

    /// As [`Draft::to_rust`].
    pub fn to_rust(self) -> Result<String, String> {
        let Program { width, modulus, code: program, kernels } = self;
        let constants = limbs(width, &[BigUint::ZERO, 1u8.into(), BigUint::from(1u8) << (width.bits() - 1)]);
        Draft { width, modulus, constants, parameter_words: SCRATCH - LANE, reserved_words: DATA, program, kernels }
            .to_rust()
    }

    fn append(&mut self, body: impl Iterator<Item = Instruction>, strides: [usize; 3]) -> u16 {
        let entry = self.code.len() as u16;
        self.code.extend(body);
        self.code.push(Instruction::Ret { strides: strides.map(|stride| stride as u16) });
        entry
    }
}
