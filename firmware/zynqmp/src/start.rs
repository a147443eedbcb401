//! The image's first instructions, and the checks of what the first-stage loader has set up.

use core::arch::{asm, global_asm};

use aarch64_cpu::registers::{ID_AA64ISAR0_EL1, Readable};
use scotopic_isa::boards::zynqmp::{HEAP, HIGH_TABLES};

use crate::chip::{cache, clocks, devices, keys, timer};

const GIB: usize = 1 << 30;

global_asm!(
    include_str!("start.s"),
    distributor = const devices::DISTRIBUTOR,
    cpu_interface = const devices::CPU_INTERFACE,
    user_rows = const keys::USER_ROWS,
    user_fuses = sym keys::USER_FUSES,
    exception = sym crate::fault::exception,
);

/// An eFUSE turns it off in chips for some markets. It stays out of line, where a test can change its answer.
#[inline(never)]
fn has_cryptographic_extension() -> bool {
    let features = ID_AA64ISAR0_EL1.get();
    let (aes, sha_2) = (features >> 4 & 15, features >> 12 & 15);
    aes >= 2 && sha_2 >= 1
}

/// Names what is missing, where using it would hang the bus or spoil memory in silence.
///
/// # Safety
///
/// The heap's arenas must not be in use yet.
pub unsafe fn check_board() -> Result<(), &'static str> {
    // SAFETY: This unmasks bus errors, which have a vector. A masked one would end every WFI at once.
    unsafe { asm!("msr daifclr, #0b0100", options(nomem, nostack, preserves_flags)) };
    if !has_cryptographic_extension() {
        return Err("this chip's cryptographic extension is disabled, and TLS needs its AES, PMULL and SHA-256");
    }
    if !timer::is_running() {
        return Err("the first-stage loader has not started the system counter");
    }
    if !clocks::has_released_ethernet_and_sd() {
        return Err("the first-stage loader has left GEM3 or SD1 in reset: build it from this design's XSA file");
    }
    // Where DDR is missing, these addresses fault or are one and the same.
    let places = [0, GIB, HIGH_TABLES.start, HIGH_TABLES.start + GIB].map(|base| base + HEAP.start);
    let words = places.map(core::ptr::with_exposed_provenance_mut::<[usize; 1]>);
    for word in words {
        // SAFETY: It lies in an arena.
        unsafe { word.write_volatile([word.addr()]) };
        cache::give(word);
    }
    let is_kept = |word: *mut [usize; 1]| {
        cache::take(word);
        // SAFETY: As above.
        unsafe { word.read_volatile() == [word.addr()] }
    };
    if words.into_iter().all(is_kept) { Ok(()) } else { Err("the board has less than 4 GiB of DDR") }
}
