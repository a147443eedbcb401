//! Restarting a firmware that hangs, or that is asked to. `start.s` has let the watchdog reset the system.

use core::time::Duration;

use aarch64_cpu::asm::wfi;
use scotopic_drivers::Watchdog;

use super::{clocks, devices};

/// Several times what the longest act on a slow card takes.
const PATIENCE: Duration = Duration::from_secs(120);
const MEALS: Duration = Duration::from_secs(10);

pub struct Guard {
    watchdog: Watchdog,
    next_meal: Duration,
}

impl Guard {
    pub fn start() -> Guard {
        clocks::release_watchdog();
        Guard { watchdog: Watchdog::start(devices::WATCHDOG, PATIENCE), next_meal: Duration::ZERO }
    }

    pub fn attend(&mut self, now: Duration) {
        if now >= self.next_meal {
            self.watchdog.feed();
            self.next_meal = now + MEALS;
        }
    }
}

pub fn restart() -> ! {
    Watchdog::start(devices::WATCHDOG, Duration::ZERO);
    loop {
        wfi();
    }
}
