//! The address map: where things stand in the board's 4 GiB of DDR, and the translation tables.
//! Every address maps to itself.

use core::ops::Range;

const MIB: usize = 1 << 20;
const GIB: usize = 1 << 30;

/// As in `memory.ld`. What lies below is unmapped, so that a null pointer faults.
const IMAGE: Range<usize> = 2 * MIB..14 * MIB;
/// Ethernet descriptors. They are smaller than a cache line and both sides write them, so no cache
/// maintenance could keep them right.
pub const UNCACHED: Range<usize> = IMAGE.end..16 * MIB;
/// All that the fabric may read or write.
pub const WINDOW: Range<usize> = UNCACHED.end..UNCACHED.end + 128 * MIB;
/// The heap's arenas. Each of the last two holds a table of 1.25 GiB.
pub const ARENAS: [Range<usize>; 3] = [WINDOW.end..704 * MIB, 704 * MIB..2 * GIB, 32 * GIB..34 * GIB];
const PERIPHERALS: Range<usize> = 2 * GIB..4 * GIB;

/// Attribute 0 is Device-nGnRE, 1 is write-back and 2 is non-cacheable normal memory.
const MAIR: u64 = 0x44_ff_04;

// Descriptor bits of the VMSAv8-64 format, with a 4 KiB granule.
const TABLE: usize = 0b11;
const ACCESSED_BLOCK: usize = 1 << 10 | 0b01;
const INNER_SHAREABLE: usize = 0b11 << 8;
const NEVER_EXECUTE: usize = 0b11 << 53;
const DEVICE: usize = ACCESSED_BLOCK | NEVER_EXECUTE;
const CODE: usize = ACCESSED_BLOCK | INNER_SHAREABLE | 1 << 2;
const DATA: usize = CODE | NEVER_EXECUTE;
const UNCACHED_DATA: usize = ACCESSED_BLOCK | INNER_SHAREABLE | 2 << 2 | NEVER_EXECUTE;

/// Entries are pointers so that the linker can fill in the address of the next level.
#[repr(C, align(4096))]
struct Table([*const u8; 512]);

// SAFETY: Only the MMU reads the tables, and nothing writes them.
unsafe impl Sync for Table {}

impl Table {
    const EMPTY: Self = Self([core::ptr::null(); 512]);

    const fn map(mut self, range: Range<usize>, block: usize, attributes: usize) -> Self {
        let mut address = range.start;
        while address < range.end {
            self.0[address / block] = core::ptr::without_provenance(address | attributes);
            address += block;
        }
        self
    }
}

static FIRST_GIB: Table =
    Table::EMPTY.map(IMAGE, 2 * MIB, CODE).map(UNCACHED, 2 * MIB, UNCACHED_DATA).map(UNCACHED.end..GIB, 2 * MIB, DATA);

static ROOT: Table = {
    let mut root = Table::EMPTY.map(GIB..ARENAS[1].end, GIB, DATA).map(PERIPHERALS, GIB, DEVICE).map(
        ARENAS[2].start..ARENAS[2].end,
        GIB,
        DATA,
    );
    root.0[0] = (&raw const FIRST_GIB).cast::<u8>().wrapping_add(TABLE);
    root
};

aarch64_rt::enable_mmu!(ROOT, MAIR, aarch64_rt::DEFAULT_SCTLR, aarch64_rt::DEFAULT_TCR_EL1);
