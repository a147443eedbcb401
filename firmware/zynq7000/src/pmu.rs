//! The performance monitors: the count of instructions, and the noise source.

use core::arch::asm;
use core::hint::black_box;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use crate::cache::{self, LINE};
use crate::shim::{self, Call};

/// The Cortex-A9 has no event for retired instructions. Those that leave its renaming stage are the nearest.
const RENAMED: u32 = 0x68;
const CYCLE_COUNTER: u32 = 1 << 31;

static TOTAL: AtomicU64 = AtomicU64::new(0);
static FETCHED: [[u8; LINE]; 16] = [[1; _]; _];

pub fn start() {
    // SAFETY: These are PMSELR, PMXEVTYPER, PMCNTENSET and PMCR, which only count.
    unsafe {
        asm!(
            "mcr p15, 0, {zero}, c9, c12, 5",
            "isb",
            "mcr p15, 0, {event}, c9, c13, 1",
            "mcr p15, 0, {counters}, c9, c12, 1",
            "mcr p15, 0, {start}, c9, c12, 0",
            "isb",
            zero = in(reg) 0,
            event = in(reg) RENAMED,
            counters = in(reg) CYCLE_COUNTER | 1,
            start = in(reg) 0b111,
            options(nostack, preserves_flags),
        );
    }
}

/// The counter has 32 bits, and each reading extends it. QEMU's Cortex-A9 counts nothing, so its shim does.
pub fn instructions() -> u64 {
    if let Some([count, _]) = shim::call(Call::Instructions, 0) {
        return count;
    }
    let low: u32;
    // SAFETY: Reading PMXEVCNTR has no effect. Without `nomem`, the compiler keeps the work that is measured on its own
    // side of the reading.
    unsafe { asm!("isb", "mrc p15, 0, {}, c9, c13, 2", out(reg) low, options(nostack, preserves_flags)) };
    let before = TOTAL.load(Relaxed);
    let total = before + u64::from(low.wrapping_sub(before as u32));
    TOTAL.store(total, Relaxed);
    total
}

fn cycles() -> u32 {
    let count;
    // SAFETY: Reading PMCCNTR has no effect.
    unsafe { asm!("dsb", "isb", "mrc p15, 0, {}, c9, c13, 0", out(reg) count, options(nostack, preserves_flags)) };
    count
}

/// How many cycles it takes to fetch some lines from DDR, which runs from another PLL. Nobody has measured how much
/// entropy that gives on silicon.
pub fn noise() -> u8 {
    let start = cycles();
    for line in black_box(&FETCHED) {
        cache::take(line.as_slice());
        black_box(line[0]);
    }
    let [emulated, _] = shim::call(Call::Noise, 0).unwrap_or_default();
    cycles().wrapping_sub(start).wrapping_add(emulated as u32) as u8
}
