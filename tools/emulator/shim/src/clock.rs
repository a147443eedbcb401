//! The one clock of the wire, the processor and the fabric, in picoseconds. The firmware reads it as its counter.
//!
//! It moves with the firmware's instructions and with what its meter charges, and skips ahead while the firmware sleeps.

use crate::chip::{CHIP, Processor, tick_rate};

pub type Time = u64;

pub const NANOSECOND: Time = 1000;
pub const MICROSECOND: Time = 1000 * NANOSECOND;
pub const SECOND: Time = 1_000_000 * MICROSECOND;

#[derive(Default)]
pub struct Clock {
    pub processor: Processor,
    skipped: Time,
    /// The firmware's timer.
    pub alarm_ticks: u64,
    pub alarm_is_on: bool,
}

impl Clock {
    pub fn now(&mut self) -> Time {
        let [instructions, charged] = self.processor.spent();
        of_cycles(instructions, CHIP.processor_megahertz.into()) + charged * NANOSECOND + self.skipped
    }

    pub fn skip_to(&mut self, time: Time) {
        self.skipped += time.saturating_sub(self.now());
    }

    pub fn alarm(&self) -> Option<Time> {
        self.alarm_is_on.then(|| of_ticks(self.alarm_ticks))
    }
}

pub fn of_cycles(cycles: u64, megahertz: u64) -> Time {
    cycles / megahertz * MICROSECOND + cycles % megahertz * MICROSECOND / megahertz
}

pub fn ticks(time: Time) -> u64 {
    let (ticks, period) = tick_rate();
    (u128::from(time) * u128::from(ticks) / u128::from(period)) as u64
}

pub fn of_ticks(count: u64) -> Time {
    let (ticks, period) = tick_rate();
    (u128::from(count) * u128::from(period)).div_ceil(ticks.into()) as Time
}
