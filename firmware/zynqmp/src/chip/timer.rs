//! Time, from the processor's virtual counter and timer.

use core::time::Duration;

use aarch64_cpu::asm::barrier::{SY, isb};
use aarch64_cpu::registers::{CNTFRQ_EL0, CNTV_CTL_EL0, CNTV_CVAL_EL0, CNTVCT_EL0, Readable, Writeable};
use embedded_hal::delay::DelayNs;

use super::interrupts;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

fn ticks() -> u64 {
    isb(SY);
    CNTVCT_EL0.get()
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

/// Lowers the timer's interrupt, and raises it again after `delay`.
pub fn set_alarm(delay: Duration) {
    let rate = CNTFRQ_EL0.get();
    let fraction = (u64::from(delay.subsec_nanos()) * rate).div_ceil(NANOS_PER_SECOND);
    CNTV_CVAL_EL0.set(ticks() + delay.as_secs() * rate + fraction);
    CNTV_CTL_EL0.write(CNTV_CTL_EL0::ENABLE::SET);
    isb(SY);
}

pub fn alarm_has_rung() -> bool {
    CNTV_CTL_EL0.is_set(CNTV_CTL_EL0::ISTATUS)
}

/// Delays that sleep.
pub struct Delay;

impl DelayNs for Delay {
    fn delay_ns(&mut self, nanos: u32) {
        set_alarm(Duration::from_nanos(nanos.into()));
        while !alarm_has_rung() {
            interrupts::sleep(&[interrupts::TIMER]);
        }
    }
}
