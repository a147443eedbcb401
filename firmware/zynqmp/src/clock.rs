//! The appliance's time on a board and in the emulator.

use core::arch::asm;
use core::ops::Range;
use core::time::Duration;

use scotopic_http::Clock;
use scotopic_protocol::Counts;

use crate::chip::{interrupts, timer};

pub struct BoardClock {
    emulated: bool,
}

impl BoardClock {
    pub fn new() -> Self {
        Self { emulated: crate::chip::is_emulated() }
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
