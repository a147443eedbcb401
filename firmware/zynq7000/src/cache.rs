//! Cache maintenance around DMA. Neither the fabric's port nor the Ethernet controller snoops the caches.
//!
//! The processor's instructions reach only its own cache. The outer one, a PL310, is a device.

use core::arch::asm;

use aarch32_cpu::asm::dsb;

use crate::devices::OUTER_CACHE;
use crate::slcr;

/// Of both caches.
pub const LINE: usize = 32;

const CONTROL: usize = 0x100;
const AUXILIARY_CONTROL: usize = 0x104;
const TAG_LATENCY: usize = 0x108;
const DATA_LATENCY: usize = 0x10c;
const SYNC: usize = 0x730;
const INVALIDATE_WAYS: usize = 0x77c;
const CLEAN_AND_INVALIDATE: usize = 0x7f0;
/// In the SLCR. The manual asks for this value before the cache is turned on.
const RAM_CONTROL: (usize, u32) = (0xa1c, 0x0002_0202);

/// Eight ways of 64 KiB, with parity, prefetching and early responses. Uncached accesses do not look in it.
const SETTINGS: u32 = 0x7276_0000;
const ALL_WAYS: u32 = 0xff;

/// Turns on the outer cache. `start.s` has turned on the inner ones.
pub fn start() {
    if OUTER_CACHE.read(CONTROL) & 1 == 0 {
        slcr::write(RAM_CONTROL.0, RAM_CONTROL.1);
        OUTER_CACHE.write(TAG_LATENCY, 0x111);
        OUTER_CACHE.write(DATA_LATENCY, 0x121);
        OUTER_CACHE.write(AUXILIARY_CONTROL, SETTINGS);
        OUTER_CACHE.write(INVALIDATE_WAYS, ALL_WAYS);
        while OUTER_CACHE.read(INVALIDATE_WAYS) & ALL_WAYS != 0 {}
        barrier();
        OUTER_CACHE.write(CONTROL, 1);
    }
}

/// The outer cache buffers uncached writes too, and no instruction drains it.
pub fn barrier() {
    dsb();
    OUTER_CACHE.write(SYNC, 0);
    dsb();
}

/// Dirty lines move outwards, so the inner cache comes first.
pub fn give<T>(memory: *const [T]) {
    flush_inner(memory.addr(), memory.len() * size_of::<T>());
    flush_outer(memory.addr(), memory.len() * size_of::<T>());
}

/// The inner cache could fetch a stale line from the outer one again, so it comes last.
pub fn take<T>(memory: *const [T]) {
    dsb();
    flush_outer(memory.addr(), memory.len() * size_of::<T>());
    flush_inner(memory.addr(), memory.len() * size_of::<T>());
}

#[inline(always)]
fn for_each_line(start: usize, bytes: usize, action: impl Fn(usize)) {
    /// Lines for each turn of the first loop.
    const BATCH: usize = 8;
    let (mut line, end) = (start & !(LINE - 1), start + bytes);
    while line + (BATCH - 1) * LINE < end {
        (0..BATCH).for_each(|index| action(line + index * LINE));
        line += BATCH * LINE;
    }
    while line < end {
        action(line);
        line += LINE;
    }
}

fn flush_inner(start: usize, bytes: usize) {
    for_each_line(start, bytes, |line| {
        // SAFETY: This is DCCIMVAC. Cleaning before invalidating loses nothing that the processor wrote.
        unsafe { asm!("mcr p15, 0, {}, c7, c14, 1", in(reg) line, options(nostack, preserves_flags)) }
    });
    dsb();
}

/// Every address maps to itself, so it is the physical one that this cache wants.
fn flush_outer(start: usize, bytes: usize) {
    for_each_line(start, bytes, |line| OUTER_CACHE.write(CLEAN_AND_INVALIDATE, line as u32));
    barrier();
}
