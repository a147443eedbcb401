//! What ends the firmware: a board that it cannot use, a panic or an exception.

use core::fmt::Display;
use core::panic::PanicInfo;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use aarch64_cpu::asm::wfi;
use aarch64_cpu::registers::{ELR_EL1, ESR_EL1, FAR_EL1, Readable};

static HALTING: AtomicBool = AtomicBool::new(false);

/// Logs the reason, and sleeps until the watchdog, if that has been started, resets the chip. An emulator powers off.
pub fn halt(reason: &dyn Display) -> ! {
    // Logging can fail in its turn.
    if !HALTING.load(Relaxed) {
        HALTING.store(true, Relaxed);
        defmt::error!("{}", defmt::Display2Format(reason));
        defmt::flush();
        if crate::chip::is_emulated() {
            _ = smccc::psci::system_off::<smccc::Smc>();
        }
    }
    loop {
        wfi();
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    halt(info)
}

pub extern "C" fn exception() -> ! {
    halt(&format_args!(
        "exception at {:#x}: syndrome {:#x}, address {:#x}",
        ELR_EL1.get(),
        ESR_EL1.get(),
        FAR_EL1.get()
    ))
}
