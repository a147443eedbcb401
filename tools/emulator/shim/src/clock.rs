//! The one clock of the wire, the processor and the fabric, in picoseconds. The firmware reads it as its counter.
//!
//! It moves with the firmware's instructions and with what its meter charges, and skips ahead while the firmware sleeps.

use scotopic_isa::boards::clock::PROCESSOR_MEGAHERTZ;

use crate::system::{read, write};

pub type Time = u64;

pub const NANOSECOND: Time = 1000;
pub const MICROSECOND: Time = 1000 * NANOSECOND;
pub const SECOND: Time = 1_000_000 * MICROSECOND;

/// With the filter bits clear, it leaves out the shim's own instructions.
const INST_RETIRED: u64 = 0x08;

#[derive(Default)]
pub struct Clock {
    instructions: u64,
    skipped: Time,
    /// The firmware's timer.
    pub alarm_ticks: u64,
    pub alarm_is_on: bool,
}

impl Clock {
    pub fn start() {
        write!("pmevtyper1_el0", INST_RETIRED);
        write!("pmcntenset_el0", 1 << 1);
        write!("pmcr_el0", 1);
        // The physical counter and its timer trap.
        write!("cnthctl_el2", 0);
    }

    pub fn now(&mut self) -> Time {
        // The counter has 32 bits.
        self.instructions += u64::from((read!("pmevcntr1_el0") as u32).wrapping_sub(self.instructions as u32));
        of_cycles(self.instructions, PROCESSOR_MEGAHERTZ) + read!("tpidr_el1") * NANOSECOND + self.skipped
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
    (u128::from(time) * u128::from(read!("cntfrq_el0")) / u128::from(SECOND)) as u64
}

pub fn of_ticks(ticks: u64) -> Time {
    (u128::from(ticks) * u128::from(SECOND)).div_ceil(read!("cntfrq_el0").into()) as Time
}
