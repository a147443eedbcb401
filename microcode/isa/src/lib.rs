//! The instructions and job commands of the Scotopic cores, generated from `isa.toml`, with the
//! control flow and timing that follow from them. `docs/microcode.md` gives their meaning.

#![no_std]

pub mod boards;
mod clock;
mod command;
mod instruction;
pub mod shim;
mod trace;
mod width;

include!(concat!(env!("OUT_DIR"), "/description.rs"));

pub use boards::{CONFIGS, Config};
pub use clock::{Clock, Profile, Slots, Timing, Unit};
pub use command::{Command, Destination, Source};
pub use instruction::{Arithmetic, Call, Index, Instruction, Operand, Operation};
pub use trace::{Event, Trace};

/// Sixteen bytes of DDR, low half first.
pub type Beat = [u64; 2];
/// Rows of the modulus memory.
pub const MODULUS_ROWS: usize = 3;
/// Rows of the program memory, each of two instructions.
pub const PROGRAM_ROWS: usize = PROGRAM_INSTRUCTIONS / 2;
/// The largest magnitude of a product's scale.
pub const MAX_SCALE: i64 = (1 << SCALE_BITS) - 1;
/// The largest sum of scale magnitudes that `reduce` brings below p.
pub const MAX_WEIGHT: i64 = 1 << SCALE_BITS;

/// A run of bits in an instruction or command.
#[derive(Clone, Copy)]
struct Field {
    low: u32,
    width: u32,
}

impl Field {
    #[inline]
    const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    #[inline]
    const fn get(self, bits: u128) -> u64 {
        (bits >> self.low) as u64 & self.mask()
    }

    #[inline]
    const fn put(self, value: u64) -> u128 {
        debug_assert!(value <= self.mask(), "a value is too wide for its field");
        ((value & self.mask()) as u128) << self.low
    }
}
