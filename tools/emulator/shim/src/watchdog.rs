//! The system watchdog timer, which QEMU lacks. It can bite only while the firmware sleeps.

use crate::clock::{NANOSECOND, Time};
use crate::host;

/// The emulator starts the board again on this message.
const RESET: &str = "the watchdog has reset the board";

#[derive(Default)]
pub struct Watchdog {
    resets: bool,
    period: Time,
    fed: Time,
}

impl Watchdog {
    pub fn write(&mut self, offset: u32, value: u32, now: Time) {
        match offset {
            0 if value >> 12 == 0xabc => self.resets = value & 0b11 == 0b11,
            4 if value >> 14 == 0x248 => {
                let cycles = (u64::from(value >> 2 & 0xfff) + 1) << 12 << (3 * (value & 3) + 3);
                self.period = cycles * 10 * NANOSECOND;
            }
            8 if value == 0x1999 => self.fed = now,
            _ => panic!("the watchdog would ignore {value:#x} at offset {offset:#x}"),
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.resets.then_some(self.fed + self.period)
    }

    pub fn check(&self, now: Time) {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            host::fail(format_args!("{RESET}\n"));
        }
    }
}
