//! The appliance's time on a board and in the emulator.

use core::time::Duration;

use aarch64_cpu::registers::{MIDR_EL1, Readable};
use scotopic_http::{Clock, unseen_time};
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
    fn now(&self, work: Counts) -> Duration {
        let unseen = if self.emulated { unseen_time(work) } else { Duration::ZERO };
        // Adding two durations would branch on a carry, and a request's instructions would vary.
        Duration::from_nanos(timer::uptime_nanos() + unseen.as_nanos() as u64)
    }

    fn sleep(&self, time: Duration) {
        timer::set_alarm(time);
        interrupts::sleep(&[interrupts::TIMER]);
    }
}
