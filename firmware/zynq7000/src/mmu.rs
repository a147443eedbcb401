//! The translation table, in sections of 1 MiB. Every address maps to itself, and none is both writable and executable.

use core::ops::Range;

use scotopic_isa::boards::zynq7000::{CHIP, CODE, CONSTANTS, DESCRIPTORS, FRAMES, STACK, TABLES, WINDOW};

const MIB: usize = 1 << 20;

// Descriptor bits of ARMv7's short format.
const SECTION: u32 = 0b10 | 0b01 << 10;
const NEVER_EXECUTE: u32 = 1 << 4;
const READ_ONLY: u32 = 1 << 15;
const NORMAL: u32 = SECTION | 0b001 << 12;
const WRITE_BACK: u32 = NORMAL | 0b11 << 2;
const DEVICE: u32 = SECTION | 0b01 << 2 | NEVER_EXECUTE;
const DATA: u32 = WRITE_BACK | NEVER_EXECUTE;

#[repr(C, align(16384))]
pub struct Table([u32; 4096]);

impl Table {
    const fn map(mut self, range: Range<usize>, attributes: u32) -> Self {
        assert!(range.start.is_multiple_of(MIB) && range.end.is_multiple_of(MIB));
        let mut address = range.start;
        while address < range.end {
            self.0[address / MIB] = address as u32 | attributes;
            address += MIB;
        }
        self
    }
}

pub static TABLE: Table = Table([0; _])
    .map(CODE, WRITE_BACK | READ_ONLY)
    .map(CONSTANTS, DATA | READ_ONLY)
    .map(STACK.start..FRAMES.end, DATA)
    .map(DESCRIPTORS.start..WINDOW.start, NORMAL | NEVER_EXECUTE)
    .map(WINDOW.start..TABLES.end, DATA)
    .map(CHIP.registers..CHIP.registers + MIB, DEVICE)
    .map(0xe000_0000..0xe020_0000, DEVICE)
    .map(0xf800_0000..0xf810_0000, DEVICE)
    .map(0xf8f0_0000..0xf900_0000, DEVICE);
