//! The second stage of address translation, whose holes make accesses trap.

use core::arch::asm;
use core::ops::Range;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

/// Accessed, inner shareable, read and write, write-back: stage 1's attributes then decide.
const ATTRIBUTES: u64 = 1 << 10 | 0b11 << 8 | 0b11 << 6 | 0b1111 << 2;
const WRITABLE: u64 = 1 << 7;
const BLOCK: u64 = 0b01;
const TABLE_OR_PAGE: u64 = 0b11;

#[repr(C, align(4096))]
struct Table([AtomicU64; 512]);

/// With entries of 1 GiB, 2 MiB and 4 KiB.
static LEVELS: [Table; 3] = [const { Table([const { AtomicU64::new(0) }; 512]) }; 3];

/// The first GiB, as the cache check needs it.
static WATCHFUL: Table = Table([const { AtomicU64::new(0) }; 512]);

/// Maps every address to itself, but for the GiB around `gib` and the pages at `pages`, which share 2 MiB. Returns the
/// root.
pub fn map_all_but(gib: u64, pages: [u64; 3]) -> u64 {
    let [page, others @ ..] = pages;
    for (level, (table, shift)) in LEVELS.iter().zip([30, 21, 12]).enumerate() {
        let (first, next) = (page >> shift & !511, LEVELS.get(level + 1));
        let kind = if next.is_some() { BLOCK } else { TABLE_OR_PAGE };
        (first..).zip(&table.0).for_each(|(index, entry)| entry.store(index << shift | ATTRIBUTES | kind, Relaxed));
        let onward = next.map_or(0, |next| &raw const *next as u64 | TABLE_OR_PAGE);
        table.0[(page >> shift & 511) as usize].store(onward, Relaxed);
    }
    others.iter().for_each(|other| LEVELS[2].0[(other >> 12 & 511) as usize].store(0, Relaxed));
    LEVELS[0].0[(gib >> 30) as usize].store(0, Relaxed);
    &raw const LEVELS[0] as u64
}

/// While [`watch`] is on, every access to `watched` traps, but for loads from `readable`.
pub fn prepare_watch(watched: Range<usize>, readable: Range<usize>) {
    for (address, entry) in (0..).step_by(1 << 21).zip(&WATCHFUL.0) {
        let block = address as u64 | ATTRIBUTES | BLOCK;
        let guarded = if readable.contains(&address) { block & !WRITABLE } else { 0 };
        entry.store(if watched.contains(&address) { guarded } else { block }, Relaxed);
    }
}

pub fn watch(on: bool) {
    LEVELS[0].0[0].store(if on { &raw const WATCHFUL as u64 | TABLE_OR_PAGE } else { ATTRIBUTES | BLOCK }, Relaxed);
    // SAFETY: This only drops cached translations.
    unsafe { asm!("dsb sy", "tlbi vmalls12e1", "dsb sy", options(nostack)) };
}
