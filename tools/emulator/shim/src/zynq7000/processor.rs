//! What the shim needs from the Cortex-A9.
//!
//! QEMU gives it no performance monitors. But each instruction takes 32 ns of QEMU's own time, which the real global
//! timer shows in steps of 10. So a reading on the way into the firmware and one on the way out count its instructions.

use core::arch::asm;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use super::{PRIVATE, read, real, write};
use crate::clock::{NANOSECOND, Time};
use crate::gic::{self, Flag};

pub const COUNTER: usize = real(PRIVATE) + 0x200;
const REAL_TICK_NANOS: u64 = 10;
/// The shim's own, from the one reading to the other.
const OWN_INSTRUCTIONS: u64 = 12;

// The firmware leaves the private timer to the shim.
const PRIVATE_TIMER: usize = real(PRIVATE) + 0x600;
const PRIVATE_TIMER_INTERRUPT: usize = 29;

/// The counter when the firmware was last resumed, and when it then trapped.
pub static MARKS: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];

#[derive(Default)]
pub struct Processor {
    instructions: u64,
    charged: u64,
}

impl Processor {
    /// Once for each trap.
    pub fn account(&mut self) {
        let nanos = u64::from(MARKS[1].load(Relaxed).wrapping_sub(MARKS[0].load(Relaxed))) * REAL_TICK_NANOS;
        let shift = scotopic_isa::shim::ICOUNT_SHIFT;
        self.instructions += ((nanos + (1 << shift) / 2) >> shift).saturating_sub(OWN_INSTRUCTIONS);
        let charged: u32;
        // SAFETY: Reading TPIDRPRW has no effect.
        unsafe { asm!("mrc p15, 0, {}, c13, c0, 4", out(reg) charged, options(nomem, nostack)) };
        self.charged += u64::from(charged.wrapping_sub(self.charged as u32));
    }

    /// The firmware's instructions, and the nanoseconds that it has charged.
    pub fn spent(&self) -> [u64; 2] {
        [self.instructions, self.charged]
    }
}

/// Of the firmware's timer: so many ticks in so much time. It follows from the PLLs that `prepare` sets.
pub fn tick_rate() -> (u64, Time) {
    (1, 3 * NANOSECOND)
}

/// Sleeps by the host's clock, unless a frame comes. Returns for how long.
pub fn sleep_for(most: Time) -> Time {
    let (start, tick) = (read(COUNTER), REAL_TICK_NANOS * NANOSECOND);
    write(PRIVATE_TIMER, (most / tick).min(1 << 31) as u32 + 1);
    write(PRIVATE_TIMER + 0x8, 0b101);
    gic::set(Flag::Enabled, PRIVATE_TIMER_INTERRUPT, true);
    // SAFETY: The timer or a frame ends it, and neither interrupt is taken.
    unsafe { asm!("wfi", options(nostack)) };
    write(PRIVATE_TIMER + 0x8, 0);
    write(PRIVATE_TIMER + 0xc, 1);
    [Flag::Enabled, Flag::Pending].into_iter().for_each(|flag| gic::set(flag, PRIVATE_TIMER_INTERRUPT, false));
    u64::from(read(COUNTER).wrapping_sub(start)) * tick
}

/// # Safety
///
/// Each address among `arguments` must be valid for what `operation` does with it.
pub unsafe fn semihost(operation: usize, arguments: [usize; 3]) -> usize {
    let result;
    // SAFETY: The caller's promise carries over. QEMU answers, and takes no exception.
    unsafe { asm!("svc #0x123456", inout("r0") operation => result, in("r1") &arguments, options(nostack)) };
    result
}
