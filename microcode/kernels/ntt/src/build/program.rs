//! A library under construction.

use num_bigint::BigUint;
use scotopic_check::{Argument, Draft};
use scotopic_compiler::{Listing, modulus_rows, power_of_two, word};
use scotopic_isa::{Call, Operand, Width};

use super::{Block, primes};
use crate::words::{DATA, LANE, SCRATCH};

/// The transform's kernels, and any that a scheme adds.
#[derive(Clone)]
pub struct Program {
    width: Width,
    listing: Listing,
}

impl Program {
    pub(super) fn empty(width: Width) -> Program {
        Program { width, listing: Listing::default() }
    }

    /// Returns the block's entry.
    pub fn block(&mut self, strides: [usize; 3], body: impl FnOnce(&mut Block)) -> u16 {
        let mut block = Block::default();
        body(&mut block);
        self.listing.arithmetic(block.schedule(self.width));
        self.listing.end_routine(strides.map(|by| by as isize))
    }

    /// Each call is an entry, a count and the bases.
    pub fn routine(&mut self, calls: impl IntoIterator<Item = (u16, usize, [Operand; 3])>) -> u16 {
        let calls = calls.into_iter().map(|(target, count, bases)| Call { target, bases, count: 1 }.times(count));
        self.listing.calls(calls);
        self.listing.end_routine([0; 3])
    }

    /// A routine that runs a block so many times.
    pub fn repeated(&mut self, count: usize, strides: [usize; 3], body: impl FnOnce(&mut Block)) -> u16 {
        let block = self.block(strides, body);
        self.routine([(block, count, [Operand::X, Operand::Y, Operand::Z])])
    }

    /// As [`Listing::export`].
    pub fn export(&mut self, number: usize, name: &str, entry: u16, arguments: [Argument; 3]) {
        self.listing.export(number, name, entry, arguments);
    }

    /// As [`Draft::to_rust`].
    pub fn to_rust(self) -> Result<String, String> {
        let Program { width, listing: Listing { program, kernels, .. } } = self;
        let modulus = modulus_rows(width, &primes(width)[0]);
        let constants = [BigUint::ZERO, 1u8.into(), power_of_two(width.bits() - 1)];
        let constants = constants.iter().flat_map(|value| word(width, value)).collect();
        Draft { width, modulus, constants, parameter_words: SCRATCH - LANE, reserved_words: DATA, program, kernels }
            .to_rust()
    }
}
