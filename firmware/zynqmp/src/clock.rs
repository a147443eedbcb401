//! The appliance's time on a board and in the emulator.

use core::arch::asm;
use core::ops::Range;
use core::time::Duration;

use aarch64_cpu::registers::{MIDR_EL1, Readable};
use scotopic_http::Clock;
use scotopic_protocol::Counts;

use crate::chip::{interrupts, timer};

pub struct BoardClock {
    emulated: bool,
}

impl BoardClock {
    pub fn new() -> Self {
        // Arm reserves implementer 0 for software, and the emulator's shim reports it.
        Self { emulated: MIDR_EL1.read(MIDR_EL1::Implementer) == 0 }
    }
}

impl Clock for BoardClock {
    fn now(&self, _: Counts) -> Duration {
        Duration::from_nanos(timer::uptime_nanos())
    }

    fn note_request(&self, port: u16) -> Option<Range<Duration>> {
        if !self.emulated {
            return None;
        }
        let (start, end): (u64, u64);
        // SAFETY: The emulator's shim answers in these two registers, and changes nothing else.
        unsafe { asm!("hvc #0", inout("x0") u64::from(port) => start, out("x1") end, options(nomem, nostack)) };
        Some(Duration::from_nanos(start)..Duration::from_nanos(end))
    }

    fn sleep(&self, time: Duration) {
        timer::set_alarm(time);
        interrupts::sleep(&[interrupts::TIMER]);
    }
}
