//! What ends the firmware: a board that it cannot use, a panic or an exception.

use core::fmt::Display;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use crate::Machine;

static HALTING: AtomicBool = AtomicBool::new(false);

/// Logs the reason, and sleeps until the watchdog, if that has been started, resets the chip. An emulator powers off.
pub fn halt<M: Machine>(reason: &dyn Display) -> ! {
    // Logging can fail in its turn.
    if !HALTING.load(Relaxed) {
        HALTING.store(true, Relaxed);
        defmt::error!("{}", defmt::Display2Format(reason));
        defmt::flush();
        M::power_off();
    }
    loop {
        M::wait_for_interrupt();
    }
}
