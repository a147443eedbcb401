//! What ends the firmware: a card or a fabric that it cannot use, a panic or an exception.

use core::fmt::Display;
use core::panic::PanicInfo;

use aarch64_cpu::asm::wfe;
use aarch64_cpu::registers::{ESR_EL1, FAR_EL1, Readable};
use aarch64_rt::{ExceptionHandlers, RegisterStateRef};

use crate::drivers::uart;

/// Logs the reason and powers off.
pub fn halt(reason: &dyn Display) -> ! {
    defmt::error!("{}", defmt::Display2Format(reason));
    uart::flush();
    // If the secure monitor refuses, the loop below is all that is left to do.
    _ = smccc::psci::system_off::<smccc::Smc>();
    loop {
        wfe();
    }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    halt(info)
}

struct Exceptions;

impl ExceptionHandlers for Exceptions {
    extern "C" fn sync_current(state: RegisterStateRef) {
        panic!("exception at {:#x}: syndrome {:#x}, address {:#x}", state.elr, ESR_EL1.get(), FAR_EL1.get());
    }
}

aarch64_rt::exception_handlers!(Exceptions);
