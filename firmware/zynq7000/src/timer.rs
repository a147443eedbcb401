//! Time, from the Cortex-A9's global timer. It counts every second cycle of the processor.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use crate::devices::{GIC, GLOBAL_TIMER};
use crate::slcr;

pub const INTERRUPT: usize = 27;

const COUNTER: [usize; 2] = [0x00, 0x04];
const CONTROL: usize = 0x08;
const EVENT: usize = 0x0c;
const COMPARATOR: [usize; 2] = [0x10, 0x14];

// CONTROL
const COUNTING: u32 = 1 << 0;
const ALARM: u32 = 0b11 << 1;

/// The two rates have this many bits of fraction, which spares each reading a division.
const FRACTION: u32 = 27;
static NANOS_PER_TICK: AtomicU32 = AtomicU32::new(0);
static TICKS_PER_NANO: AtomicU32 = AtomicU32::new(0);

pub fn start() {
    let [nanos, cycles] = slcr::processor_period().map(u64::from);
    let nanos_per_tick = ((2 * nanos) << FRACTION) / cycles;
    NANOS_PER_TICK.store(nanos_per_tick as u32, Relaxed);
    TICKS_PER_NANO.store((1u64 << (2 * FRACTION)).div_ceil(nanos_per_tick) as u32, Relaxed);
    GLOBAL_TIMER.write(CONTROL, COUNTING);
}

fn scaled(count: u64, rate: &AtomicU32) -> u64 {
    ((u128::from(count) * u128::from(rate.load(Relaxed))) >> FRACTION) as u64
}

/// It takes the same instructions whether or not the low half has just wrapped.
fn ticks() -> u64 {
    let [before, low, after] = [1, 0, 1].map(|half| GLOBAL_TIMER.read(COUNTER[half]));
    u64::from(after.wrapping_sub((after ^ before) & low >> 31)) << 32 | u64::from(low)
}

pub fn uptime_nanos() -> u64 {
    scaled(ticks(), &NANOS_PER_TICK)
}

pub fn set_alarm_at(nanos: u64) {
    // Scaling only the delay keeps the rates' rounding from growing with the uptime.
    let now = ticks();
    let then = now + scaled(nanos.saturating_sub(scaled(now, &NANOS_PER_TICK)), &TICKS_PER_NANO) + 1;
    GLOBAL_TIMER.write(CONTROL, COUNTING);
    GLOBAL_TIMER.write(EVENT, 1);
    GIC.lower(INTERRUPT);
    GLOBAL_TIMER.write(COMPARATOR[0], then as u32);
    GLOBAL_TIMER.write(COMPARATOR[1], (then >> 32) as u32);
    // From revision r2p0 on, a time that has passed rings too. The Zynq has r3p0.
    GLOBAL_TIMER.write(CONTROL, COUNTING | ALARM);
}

pub fn alarm_has_rung() -> bool {
    GLOBAL_TIMER.read(EVENT) & 1 == 1
}
