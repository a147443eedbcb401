//! Wiping what a request left on the stack.

use core::arch::asm;

/// More than any request uses. A test of the emulator finds nothing deeper than this.
const WIPED_BYTES: usize = 16 << 10;

pub fn wipe() {
    // SAFETY: The stack is far larger than this, and nothing below its pointer is in use. The
    // `memset` of `bytes.s` uses no stack of its own.
    unsafe {
        asm!("sub x0, sp, x2", "bl memset", in("x1") 0, in("x2") WIPED_BYTES, clobber_abi("C"));
    }
}
