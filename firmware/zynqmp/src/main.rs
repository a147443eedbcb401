//! The appliance on one Cortex-A53 of a Zynq UltraScale+, at non-secure EL1.
//!
//! One loop does everything: it moves frames, gives the server a turn, and sleeps when neither has
//! work. The emulator runs this same image.

#![no_std]
#![no_main]

extern crate alloc;

mod bytes;
mod chip;
mod clock;
mod fault;
mod heap;
mod log;
mod meter;
mod mmu;
mod random;
mod stack;
mod start;

use alloc::boxed::Box;

use chip::clocks::TransmitClock;
use chip::ethernet::Ethernet;
use chip::{devices, fabric, interrupts, pmu, timer};
use clock::BoardClock;
use scotopic_appliance::{Booted, Service};
use scotopic_compute::Accelerator;
use scotopic_compute::fabric::Fabric;
use scotopic_drivers::{Sd, Tcp};
use scotopic_http::tls::Tls;
use scotopic_http::{Hooks, Server};
use scotopic_isa::boards::zynqmp::STACK;

const STACK_PAGES: usize = (STACK.end - STACK.start) / 4096;

aarch64_rt::entry!(main, STACK_PAGES);

fn main(_: u64, _: u64, _: u64, _: u64) -> ! {
    log::init();
    // SAFETY: The heap starts below.
    unsafe { start::check_board() }.unwrap_or_else(|cause| fault::halt(&cause));
    heap::init();
    interrupts::init();
    pmu::init();
    defmt::info!("Scotopic {=str}", env!("CARGO_PKG_VERSION"));
    if !bytes::self_test() {
        fault::halt(&"the byte routines failed their self-test");
    }

    let card =
        Sd::new(devices::SD_1, timer::Delay).unwrap_or_else(|fault| fault::halt(&scotopic_store::Error::Card(fault)));
    let Booted { store, tls, mac, address } = scotopic_appliance::boot(Box::new(meter::Metered(card)), random::install)
        .unwrap_or_else(|error| fault::halt(&error));
    let random = store.random().clone();

    // SAFETY: This is the only call.
    let cores = unsafe { fabric::Driver::new() }.unwrap_or_else(|error| fault::halt(&error));
    let geometry = cores.geometry();
    defmt::info!(
        "the fabric has {} cores of {} bits and {} global words, at {} MHz",
        geometry.cores,
        geometry.width.bits(),
        geometry.global_words,
        geometry.megahertz
    );
    let accelerator = Accelerator::new(cores);
    let service = Service::new(accelerator.clone(), scotopic_packs::BUILT_IN, store, Some(heap::bytes_in_use));
    match service.failure() {
        Some(cause) => defmt::error!("{=str}", cause.as_str()),
        None => defmt::info!("the self-tests have passed, and the appliance is locked"),
    }
    let mut server = Server::new(service, BoardClock::new(), Hooks { log: log::refusal, wipe_stack: stack::wipe });

    let ethernet = Ethernet(TransmitClock::as_loaded());
    // SAFETY: This is the only call.
    let mut network = Tls::new(unsafe { Tcp::new(ethernet, mac, address, &random, server.now()) }, tls, random);
    loop {
        network.inner.receive_frames(server.now());
        let server_delay = server.poll(&mut network);
        let delay = network.inner.send_frames(server.now()).min(server_delay);
        if !delay.is_zero() {
            heap::refill();
            timer::set_alarm(delay);
            // A job that has ended keeps its interrupt raised until its operation asks for it.
            let sources = [interrupts::TIMER, interrupts::ETHERNET, interrupts::FABRIC];
            interrupts::sleep(&sources[..if accelerator.awaits_run() { 3 } else { 2 }]);
        }
    }
}
