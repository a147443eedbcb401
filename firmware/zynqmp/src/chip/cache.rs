//! Cache maintenance around DMA. Neither the fabric's ports nor the Ethernet controller snoop the
//! processor's caches.
//!
//! Both directions clean and invalidate, since a plain clean is subject to the Cortex-A53's erratum
//! 855873. Both stay out of line, where the test of the emulator's cache check can cut their calls.

use core::arch::asm;

use aarch64_cpu::asm::barrier::{SY, dsb};

/// Of both cache levels on the Cortex-A53.
pub const LINE: usize = 64;
/// Lines for each turn of the loop.
const BATCH: usize = 16;

pub fn give<T>(memory: *const [T]) {
    give_lines(memory.addr(), memory.len() * size_of::<T>());
}

pub fn take<T>(memory: *const [T]) {
    take_lines(memory.addr(), memory.len() * size_of::<T>());
}

#[inline(never)]
fn give_lines(start: usize, bytes: usize) {
    flush(start, bytes);
}

#[inline(never)]
fn take_lines(start: usize, bytes: usize) {
    // Only a barrier orders maintenance after the load that said that the device had finished.
    dsb(SY);
    flush(start, bytes);
}

/// Writes back and drops every line that the bytes touch, and waits until that is done.
#[inline(always)]
fn flush(start: usize, bytes: usize) {
    let mut line = start & !(LINE - 1);
    let lines = (start + bytes - line).div_ceil(LINE);
    for _ in 0..lines / BATCH {
        line = flush_lines::<BATCH>(line);
    }
    for _ in 0..lines % BATCH {
        line = flush_lines::<1>(line);
    }
    dsb(SY);
}

/// Returns the address of the next line.
#[inline(always)]
fn flush_lines<const LINES: usize>(mut line: usize) -> usize {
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
