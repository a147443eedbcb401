//! The devices that share the clock, and the firmware's sleep among them.

use core::cell::{RefCell, RefMut};

use crate::chip::{self, CHIP, ETHERNET_INTERRUPT, TIMER_INTERRUPT};
use crate::clock::{Clock, SECOND, Time};
use crate::ethernet::Ethernet;
use crate::fabric::Fabric;
use crate::gic::{self, Flag};
use crate::host::Operation;
use crate::watchdog::Watchdog;

pub struct Board {
    pub clock: Clock,
    pub fabric: Fabric,
    pub ethernet: Ethernet,
    pub watchdog: Watchdog,
}

struct State(RefCell<Option<Board>>);

// SAFETY: One CPU runs the shim, and it takes no interrupt.
unsafe impl Sync for State {}

static STATE: State = State(RefCell::new(None));

impl Board {
    pub fn start() {
        let (clock, watchdog) = Default::default();
        STATE.0.replace(Some(Board { clock, fabric: Fabric::new(), ethernet: Ethernet::new(), watchdog }));
    }

    pub fn borrow() -> RefMut<'static, Board> {
        RefMut::map(STATE.0.borrow_mut(), |board| board.as_mut().expect("it was started"))
    }

    pub fn access_fabric(&mut self, operation: Operation, offset: u32, value: u32) -> u32 {
        self.fabric.access(&mut self.clock, operation, offset, value.into())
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
            [TIMER_INTERRUPT, CHIP.interrupt, ETHERNET_INTERRUPT].map(|source| gic::get(Flag::Enabled, source));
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
        let grace = &mut self.ethernet.wire.grace;
        let waited = chip::sleep_for(most + *grace);
        let forgiven = waited.min(*grace);
        *grace -= forgiven;
        (waited - forgiven).min(most)
    }
}
