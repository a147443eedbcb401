//! The image's first instructions, the checks of what the first-stage loader has set up, and what ends the firmware.

use core::arch::global_asm;
use core::panic::PanicInfo;

use aarch32_cpu::register::{Dfar, Dfsr, Ifsr};
use scotopic_isa::boards::zynq7000::{HEAP, STACK};
use scotopic_runtime::halt;

use crate::machine::Zynq7000;
use crate::{cache, devices, mmu, shim, slcr};

global_asm!(
    include_str!("start.s"),
    stack_bytes = const STACK.end - STACK.start,
    snoop_control = const devices::SNOOP_CONTROL,
    signature = const scotopic_isa::shim::SIGNATURE,
    shim_is_present = sym shim::PRESENT,
    table = sym mmu::TABLE,
    main = sym crate::main,
    exception = sym exception,
);

/// Names what is missing, where using it would hang the bus or spoil memory in silence.
///
/// # Safety
///
/// The heap's arenas must not be in use yet.
pub unsafe fn check_board() -> Result<(), &'static str> {
    if !slcr::has_clocked_ethernet_and_sd() {
        return Err(
            "the first-stage loader has left GEM0 or SD0 without a clock: build it from this design's XSA file",
        );
    }
    // Where DDR is missing, these addresses fault or are one and the same.
    let words = [0, 256 << 20].map(|base| core::ptr::with_exposed_provenance_mut::<[usize; 1]>(base + HEAP.start));
    for word in words {
        // SAFETY: It lies in an arena.
        unsafe { word.write_volatile([word.addr()]) };
        cache::give(word);
    }
    let is_kept = |word: *mut [usize; 1]| {
        cache::take(word);
        // SAFETY: As above.
        unsafe { word.read_volatile() == [word.addr()] }
    };
    if words.into_iter().all(is_kept) { Ok(()) } else { Err("the board has less than 512 MiB of DDR") }
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    halt::<Zynq7000>(info)
}

/// The link register points one or two instructions past the cause.
extern "C" fn exception(link: u32) -> ! {
    let (data, address, fetch) = (Dfsr::read().raw_value(), Dfar::read().0, Ifsr::read().raw_value());
    halt::<Zynq7000>(&format_args!(
        "exception before {link:#x}: data status {data:#x}, address {address:#x}, fetch status {fetch:#x}"
    ))
}
