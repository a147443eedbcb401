//! Wiping what a request left on the stack.

use core::arch::asm;

const WIPED_BYTES: usize = include!(concat!(env!("OUT_DIR"), "/wiped_bytes.rs"));

pub fn wipe() {
    // SAFETY: The stack is far larger than this, and nothing below its pointer is in use. The
    // `memset` of `bytes.s` uses no stack of its own.
    unsafe {
        asm!("sub x0, sp, x2", "bl memset", in("x1") 0, in("x2") WIPED_BYTES, clobber_abi("C"));
    }
}
