//! The devices that share the clock, and the firmware's sleep among them.

use core::arch::asm;

use scotopic_isa::boards::zynqmp::INTERRUPT;

use crate::clock::{self, Clock, SECOND, Time};
use crate::ethernet::Ethernet;
use crate::fabric::Fabric;
use crate::gic::{self, Flag};
use crate::system::{read, write};
use crate::watchdog::Watchdog;

pub struct Board {
    pub clock: Clock,
    pub fabric: Fabric,
    pub ethernet: Ethernet,
    pub watchdog: Watchdog,
}

impl Board {
    pub fn new() -> Board {
        Board {
            clock: Clock::default(),
            fabric: Fabric::new(),
            ethernet: Ethernet::new(),
            watchdog: Watchdog::default(),
        }
    }

    /// The time, to which the devices have then come too.
    pub fn now(&mut self) -> Time {
        let now = self.clock.now();
        self.fabric.catch_up(now);
        self.ethernet.poll(now);
        now
    }

    /// Moves the clock on until an interrupt that the firmware has enabled is raised.
    pub fn sleep(&mut self) {
        let [timer, fabric, ethernet] =
            [gic::TIMER, INTERRUPT, gic::ETHERNET].map(|source| gic::get(Flag::Enabled, source));
        loop {
            let (now, alarm) = (self.now(), self.clock.alarm().filter(|_| timer));
            self.watchdog.check(now);
            let alarm = alarm.or(self.watchdog.deadline().filter(|_| !fabric && !ethernet));
            if alarm.is_some_and(|alarm| alarm <= now)
                || fabric && self.fabric.last.is_interrupting()
                || ethernet && self.ethernet.is_interrupting(now)
            {
                return;
            }
            let arrival = self.ethernet.next_arrival().filter(|_| ethernet);
            let next = alarm.into_iter().chain(arrival).min().unwrap_or(now + SECOND);
            if self.fabric.is_running() {
                if self.fabric.time < next {
                    self.fabric.step(next);
                }
                self.clock.skip_to(next.min(self.fabric.time));
            } else if arrival.is_some() || alarm.is_some() && !ethernet {
                self.clock.skip_to(next);
            } else {
                let waited = self.wait_for_host(next - now);
                self.clock.skip_to(now + waited);
            }
        }
    }

    /// With nothing to do, the clock follows the host's, or every time-out would pass at once. Returns how far.
    fn wait_for_host(&mut self, most: Time) -> Time {
        let (start, grace) = (read!("cntvct_el0"), &mut self.ethernet.wire.grace);
        write!("cntv_cval_el0", start + clock::ticks(most + *grace) + 1);
        write!("cntv_ctl_el0", 1);
        gic::set(Flag::Enabled, gic::VIRTUAL_TIMER, true);
        // SAFETY: The timer or a frame ends it, and neither interrupt is taken.
        unsafe { asm!("wfi", options(nostack)) };
        gic::set(Flag::Enabled, gic::VIRTUAL_TIMER, false);
        write!("cntv_ctl_el0", 0);
        let waited = clock::of_ticks(read!("cntvct_el0") - start);
        let forgiven = waited.min(*grace);
        *grace -= forgiven;
        (waited - forgiven).min(most)
    }
}
