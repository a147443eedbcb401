//! The appliance on one Cortex-A53 of a Zynq UltraScale+, at non-secure EL1.

#![no_std]
#![no_main]

extern crate alloc;

mod chip;
mod fault;
mod machine;
mod mmu;
mod start;

use chip::{clocks, pmu, timer};
use machine::ZynqMp;
use scotopic_isa::boards::zynqmp::STACK;
use scotopic_runtime::{halt, heap, log};

const STACK_PAGES: usize = (STACK.end - STACK.start) / 4096;

aarch64_rt::entry!(main, STACK_PAGES);

core::arch::global_asm!(include_str!("bytes.s"));

defmt::timestamp!("{=u64:us}", timer::uptime_nanos() / 1000);

fn main(_: u64, _: u64, _: u64, _: u64) -> ! {
    log::init(clocks::uart());
    // SAFETY: The heap starts below.
    unsafe { start::check_board() }.unwrap_or_else(|cause| halt::<ZynqMp>(&cause));
    heap::init();
    pmu::init();
    clocks::release_watchdog();
    // SAFETY: This is the only call.
    unsafe { scotopic_runtime::run::<ZynqMp>() }
}
