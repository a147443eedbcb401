//! The appliance on one Cortex-A9 of a Zynq-7000, in the secure world's system mode. Addresses, interrupt numbers and
//! register bits are those of its technical reference manual (UG585).

#![no_std]
#![no_main]

mod cache;
mod devices;
mod division;
mod fabric;
mod keys;
mod machine;
mod mmu;
mod pmu;
mod shim;
mod slcr;
mod start;
mod timer;

use machine::Zynq7000;
use scotopic_runtime::{halt, heap, log};

core::arch::global_asm!(include_str!("bytes.s"), options(raw));

defmt::timestamp!("{=u64:us}", timer::uptime_nanos() / 1000);

extern "C" fn main() -> ! {
    cache::start();
    log::init(slcr::uart());
    timer::start();
    // SAFETY: The heap starts below.
    unsafe { start::check_board() }.unwrap_or_else(|cause| halt::<Zynq7000>(&cause));
    heap::init();
    pmu::start();
    if !division::self_test() {
        halt::<Zynq7000>(&"the division failed its self-test");
    }
    // SAFETY: This is the only call.
    unsafe { scotopic_runtime::run::<Zynq7000>() }
}
