//! The system watchdog timer, on the 100 MHz of its bus. A Zynq-7000's has about 110.

use core::time::Duration;

use crate::Registers;

const MODE: usize = 0x0;
const CONTROL: usize = 0x4;
const RESTART: usize = 0x8;

// Each register takes a write only with its key.
const MODE_KEY: u32 = 0xabc << 12;
const CONTROL_KEY: u32 = 0x248 << 14;
const RESTART_KEY: u32 = 0x1999;

// MODE
const ENABLE: u32 = 1 << 0;
const RESET_AT_ZERO: u32 = 1 << 1;
const RESET_FOR_16_CYCLES: u32 = 3 << 4;

// CONTROL
const DIVIDE_BY_4096: u32 = 3;
/// It holds the upper 12 of the counter's 24 bits.
const STEP_NANOS: u128 = 4096 * 4096 * 10;

pub struct Watchdog(Registers);

impl Watchdog {
    /// It resets the system unless it is [fed](Self::feed) within this time, which may be up to 687 s.
    pub fn start(registers: Registers, patience: Duration) -> Watchdog {
        let (watchdog, steps) = (Watchdog(registers), (patience.as_nanos() / STEP_NANOS).min(0xfff) as u32);
        registers.write(MODE, MODE_KEY);
        registers.write(CONTROL, CONTROL_KEY | steps << 2 | DIVIDE_BY_4096);
        registers.write(MODE, MODE_KEY | RESET_FOR_16_CYCLES | RESET_AT_ZERO | ENABLE);
        watchdog.feed();
        watchdog
    }

    pub fn feed(&self) {
        self.0.write(RESTART, RESTART_KEY);
    }
}
