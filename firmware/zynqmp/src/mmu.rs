//! The translation tables. Every address maps to itself, and no page is both writable and executable.

use core::ops::Range;

use scotopic_isa::boards::zynqmp::{CODE, CONSTANTS, DESCRIPTORS, FRAMES, HIGH_TABLES, LOW_TABLES, PERIPHERALS, STACK};

const MIB: usize = 1 << 20;
const GIB: usize = 1 << 30;

/// Attribute 0 is Device-nGnRE, 1 is write-back and 2 is non-cacheable normal memory.
const MAIR: u64 = 0x44_ff_04;

// Descriptor bits of the VMSAv8-64 format, with a 4 KiB granule.
const TABLE: usize = 0b11;
const ACCESSED_BLOCK: usize = 1 << 10 | 0b01;
const INNER_SHAREABLE: usize = 0b11 << 8;
const READ_ONLY: usize = 1 << 7;
const NEVER_EXECUTE: usize = 0b11 << 53;
const WRITE_BACK: usize = ACCESSED_BLOCK | INNER_SHAREABLE | 1 << 2;
const DEVICE: usize = ACCESSED_BLOCK | NEVER_EXECUTE;
const INSTRUCTIONS: usize = WRITE_BACK | READ_ONLY;
const DATA: usize = WRITE_BACK | NEVER_EXECUTE;
const UNCACHED_DATA: usize = ACCESSED_BLOCK | INNER_SHAREABLE | 2 << 2 | NEVER_EXECUTE;

/// Entries are pointers so that the linker can fill in the address of the next level.
#[repr(C, align(4096))]
struct Table([*const u8; 512]);

// SAFETY: Only the MMU reads the tables, and nothing writes them.
unsafe impl Sync for Table {}

impl Table {
    const EMPTY: Self = Self([core::ptr::null(); 512]);

    const fn map(mut self, range: Range<usize>, block: usize, attributes: usize) -> Self {
        assert!(range.start.is_multiple_of(block) && range.end.is_multiple_of(block));
        let mut address = range.start;
        while address < range.end {
            self.0[address / block] = core::ptr::without_provenance(address | attributes);
            address += block;
        }
        self
    }
}

static FIRST_GIB: Table = Table::EMPTY
    .map(CODE, 2 * MIB, INSTRUCTIONS)
    .map(CONSTANTS, 2 * MIB, DATA | READ_ONLY)
    .map(STACK.start..FRAMES.end, 2 * MIB, DATA)
    .map(DESCRIPTORS, 2 * MIB, UNCACHED_DATA)
    .map(DESCRIPTORS.end..GIB, 2 * MIB, DATA);

static ROOT: Table = {
    let mut root =
        Table::EMPTY.map(GIB..LOW_TABLES.end, GIB, DATA).map(PERIPHERALS, GIB, DEVICE).map(HIGH_TABLES, GIB, DATA);
    root.0[0] = (&raw const FIRST_GIB).cast::<u8>().wrapping_add(TABLE);
    root
};

aarch64_rt::enable_mmu!(ROOT, MAIR, aarch64_rt::DEFAULT_SCTLR, aarch64_rt::DEFAULT_TCR_EL1);
