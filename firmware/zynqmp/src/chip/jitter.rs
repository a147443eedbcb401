//! The noise source: how many of the processor's cycles it takes to fetch some lines from DDR.
//!
//! DDR runs from another PLL, and its refreshes and training come when they will. Nobody has measured how much entropy
//! that gives on silicon.

use core::arch::asm;
use core::hint::black_box;

use super::cache::LINE;

const LINES: usize = 16;
static FETCHED: [[u8; LINE]; LINES] = [[1; _]; _];

fn cycles() -> u64 {
    let count;
    // SAFETY: Reading the counter has no effect.
    unsafe { asm!("dsb sy", "isb", "mrs {}, pmccntr_el0", out(reg) count, options(nostack, preserves_flags)) };
    count
}

/// QEMU's cycles never vary, so the emulator's shim adds a random byte of its host's.
fn emulated_noise() -> u64 {
    let mut byte = 0;
    if super::is_emulated() {
        // SAFETY: The shim answers in this register, and changes nothing else.
        unsafe { asm!("hvc #1", out("x0") byte, options(nomem, nostack)) };
    }
    byte
}

pub fn sample() -> u8 {
    let start = cycles();
    for line in black_box(&FETCHED) {
        // SAFETY: The line is clean, so dropping it loses nothing.
        unsafe {
            asm!("dc civac, {0}", "dsb sy", "ldrb {0:w}, [{0}]", inout(reg) line.as_ptr() as usize => _, options(nostack))
        };
    }
    cycles().wrapping_sub(start).wrapping_add(emulated_noise()) as u8
}
