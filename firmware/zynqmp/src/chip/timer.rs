//! Time, from the processor's physical counter and timer.

use aarch64_cpu::asm::barrier::{SY, isb};
use aarch64_cpu::registers::{CNTFRQ_EL0, CNTP_CTL_EL0, CNTP_CVAL_EL0, CNTPCT_EL0, Readable, Writeable};

const NANOS_PER_SECOND: u64 = 1_000_000_000;

fn ticks() -> u64 {
    isb(SY);
    CNTPCT_EL0.get()
}

/// The first-stage loader starts the counter and states its rate.
pub fn is_running() -> bool {
    let first = ticks();
    CNTFRQ_EL0.get() != 0 && (0..10_000).any(|_| ticks() != first)
}

/// Time since the counter started.
pub fn uptime_nanos() -> u64 {
    // The log must work without a rate, to say that there is none.
    let (ticks, rate) = (ticks(), CNTFRQ_EL0.get().max(1));
    ticks / rate * NANOS_PER_SECOND + ticks % rate * NANOS_PER_SECOND / rate
}

pub fn set_alarm_at(nanos: u64) {
    let rate = CNTFRQ_EL0.get();
    // A tick more stands for both roundings, and takes no branch.
    CNTP_CVAL_EL0.set(nanos / NANOS_PER_SECOND * rate + nanos % NANOS_PER_SECOND * rate / NANOS_PER_SECOND + 1);
    CNTP_CTL_EL0.write(CNTP_CTL_EL0::ENABLE::SET);
    isb(SY);
}

pub fn alarm_has_rung() -> bool {
    CNTP_CTL_EL0.is_set(CNTP_CTL_EL0::ISTATUS)
}
