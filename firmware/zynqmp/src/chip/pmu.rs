//! The count of retired instructions, from event counter 0 of the performance monitors.
//!
//! That counter has 32 bits, and QEMU neither chains counters nor connects their interrupt. So each
//! reading extends it to 64 bits.

use core::arch::asm;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

/// With the filter bits clear, it counts at EL0 and EL1, and so leaves out the emulator's shim.
const INST_RETIRED: u64 = 0x08;

/// For the noise source.
const CYCLE_COUNTER: u64 = 1 << 31;

static TOTAL: AtomicU64 = AtomicU64::new(0);

pub fn init() {
    // SAFETY: These registers only count.
    unsafe {
        asm!(
            "msr pmevtyper0_el0, {event}",
            "msr pmevcntr0_el0, xzr",
            "msr pmccfiltr_el0, xzr",
            "msr pmcntenset_el0, {counters}",
            "msr pmcr_el0, {one}",
            "isb",
            event = in(reg) INST_RETIRED,
            counters = in(reg) CYCLE_COUNTER | 1,
            one = in(reg) 1u64,
            options(nostack, preserves_flags),
        );
    }
}

pub fn instructions() -> u64 {
    let low: u64;
    // SAFETY: Reading the counter has no effect. Without `nomem`, the compiler keeps the work that
    // is measured on its own side of the reading.
    unsafe { asm!("isb", "mrs {}, pmevcntr0_el0", out(reg) low, options(nostack, preserves_flags)) };
    let before = TOTAL.load(Relaxed);
    let total = before + u64::from((low as u32).wrapping_sub(before as u32));
    TOTAL.store(total, Relaxed);
    total
}
