//! Panics and exceptions, which end the firmware.

use core::panic::PanicInfo;

use aarch64_cpu::registers::{ELR_EL1, ESR_EL1, FAR_EL1, Readable};
use scotopic_runtime::halt;

use crate::machine::ZynqMp;

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    halt::<ZynqMp>(info)
}

pub extern "C" fn exception() -> ! {
    halt::<ZynqMp>(&format_args!(
        "exception at {:#x}: syndrome {:#x}, address {:#x}",
        ELR_EL1.get(),
        ESR_EL1.get(),
        FAR_EL1.get()
    ))
}
