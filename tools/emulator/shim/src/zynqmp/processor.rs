//! What the shim needs from the Cortex-A53.

use core::arch::asm;

use super::system::{read, write};
use crate::clock::{self, Time};
use crate::gic::{self, Flag};

/// With the filter bits clear, it leaves out the shim's own instructions.
const INST_RETIRED: u64 = 0x08;
/// The firmware leaves this timer to the shim.
const VIRTUAL_TIMER: usize = 27;

#[derive(Default)]
pub struct Processor {
    instructions: u64,
}

impl Processor {
    pub fn start() {
        write!("pmevtyper1_el0", INST_RETIRED);
        write!("pmcntenset_el0", 1 << 1);
        write!("pmcr_el0", 1);
        // The physical counter and its timer trap.
        write!("cnthctl_el2", 0);
    }

    /// The firmware's instructions, and the nanoseconds that it has charged.
    pub fn spent(&mut self) -> [u64; 2] {
        // The counter has 32 bits.
        self.instructions += u64::from((read!("pmevcntr1_el0") as u32).wrapping_sub(self.instructions as u32));
        [self.instructions, read!("tpidr_el1")]
    }
}

/// Of the firmware's timer: so many ticks in so much time.
pub fn tick_rate() -> (u64, Time) {
    (read!("cntfrq_el0"), clock::SECOND)
}

/// Sleeps by the host's clock, unless a frame comes. Returns for how long.
pub fn sleep_for(most: Time) -> Time {
    let start = read!("cntvct_el0");
    write!("cntv_cval_el0", start + clock::ticks(most) + 1);
    write!("cntv_ctl_el0", 1);
    gic::set(Flag::Enabled, VIRTUAL_TIMER, true);
    // SAFETY: The timer or a frame ends it, and neither interrupt is taken.
    unsafe { asm!("wfi", options(nostack)) };
    gic::set(Flag::Enabled, VIRTUAL_TIMER, false);
    write!("cntv_ctl_el0", 0);
    clock::of_ticks(read!("cntvct_el0") - start)
}

/// # Safety
///
/// Each address among `arguments` must be valid for what `operation` does with it.
pub unsafe fn semihost(operation: usize, arguments: [usize; 3]) -> usize {
    let result;
    // SAFETY: The caller's promise carries over.
    unsafe { asm!("hlt #0xf000", inout("x0") operation => result, in("x1") &arguments, options(nostack)) };
    result
}
