//! Restarting a firmware that hangs, or that is asked to. The chip's start has let the watchdog reset the system.

use core::time::Duration;

use scotopic_drivers::Watchdog;

use crate::Machine;

/// Several times what the longest act on a slow card takes.
const PATIENCE: Duration = Duration::from_secs(120);
const MEALS: Duration = Duration::from_secs(10);

pub struct Guard {
    watchdog: Watchdog,
    next_meal: Duration,
}

impl Guard {
    pub fn start<M: Machine>() -> Guard {
        Guard { watchdog: Watchdog::start(M::PERIPHERALS.watchdog, PATIENCE), next_meal: Duration::ZERO }
    }

    pub fn attend(&mut self, now: Duration) {
        if now >= self.next_meal {
            self.watchdog.feed();
            self.next_meal = now + MEALS;
        }
    }
}

pub fn restart<M: Machine>() -> ! {
    Watchdog::start(M::PERIPHERALS.watchdog, Duration::ZERO);
    loop {
        M::wait_for_interrupt();
    }
}
