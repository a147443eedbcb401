//! The appliance's time, and its sleep.

use core::marker::PhantomData;
use core::ops::Range;
use core::time::Duration;

use embedded_hal::delay::DelayNs;
use scotopic_http::Clock;
use scotopic_protocol::Counts;

use crate::Machine;

pub fn set_alarm<M: Machine>(delay: Duration) {
    M::set_alarm_at(M::uptime_nanos() + delay.as_nanos() as u64);
}

/// Sleeps until one of these interrupts is raised, or for less.
pub fn sleep<M: Machine>(sources: &[usize]) {
    let enable = |enabled| sources.iter().for_each(|&source| M::PERIPHERALS.gic.enable(source, enabled));
    enable(true);
    M::wait_for_interrupt();
    enable(false);
}

/// Delays that sleep.
pub struct Delay<M>(PhantomData<M>);

impl<M> Delay<M> {
    pub const NEW: Self = Delay(PhantomData);
}

impl<M: Machine> DelayNs for Delay<M> {
    fn delay_ns(&mut self, nanos: u32) {
        set_alarm::<M>(Duration::from_nanos(nanos.into()));
        while !M::alarm_has_rung() {
            sleep::<M>(&[M::PERIPHERALS.timer_interrupt]);
        }
    }
}

pub struct BoardClock<M>(PhantomData<M>);

impl<M> BoardClock<M> {
    pub const NEW: Self = BoardClock(PhantomData);
}

impl<M: Machine> Clock for BoardClock<M> {
    fn now(&self, _: Counts) -> Duration {
        Duration::from_nanos(M::uptime_nanos())
    }

    fn note_request(&self, port: u16) -> Option<Range<Duration>> {
        M::note_request(port)
    }

    fn sleep(&self, time: Duration) {
        set_alarm::<M>(time);
        sleep::<M>(&[M::PERIPHERALS.timer_interrupt]);
    }
}
