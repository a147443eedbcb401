//! Cache maintenance around DMA. Neither the fabric's ports nor the Ethernet controller snoop the
//! processor's caches.

use core::arch::asm;

use aarch64_cpu::asm::barrier::{SY, dsb};

/// Of both cache levels on the Cortex-A53.
pub const LINE: usize = 64;
/// Lines for each turn of the loop.
const BATCH: usize = 16;

/// Writes back and drops every line that `memory` touches, and waits until that is done.
///
/// It hands memory over in both directions: a device then sees what the processor wrote, and the
/// processor's next loads see what a device wrote before the call. The second needs the lines to be
/// clean while the device writes. They can be present, since the processor prefetches at will.
pub fn synchronise<T>(memory: *const [T]) {
    let end = memory.addr() + memory.len() * size_of::<T>();
    let mut line = memory.addr() & !(LINE - 1);
    let lines = (end - line).div_ceil(LINE);
    // Only a barrier orders maintenance after the load that said that the device had finished.
    dsb(SY);
    for _ in 0..lines / BATCH {
        line = flush::<BATCH>(line);
    }
    for _ in 0..lines % BATCH {
        line = flush::<1>(line);
    }
    dsb(SY);
}

/// Cleans and invalidates `LINES` lines, and returns the address of the next.
fn flush<const LINES: usize>(mut line: usize) -> usize {
    // SAFETY: Cleaning before invalidating loses nothing that the processor wrote.
    unsafe {
        asm!(
            ".rept {lines}",
            "dc civac, {line}",
            "add {line}, {line}, #{bytes}",
            ".endr",
            line = inout(reg) line,
            lines = const LINES,
            bytes = const LINE,
            options(nostack, preserves_flags),
        );
    }
    line
}
