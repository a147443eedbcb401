//! The appliance on one Cortex-A53 of a Zynq UltraScale+, at non-secure EL1.
//!
//! One loop does everything: it moves frames, gives the server a turn, and sleeps when neither has
//! work. The emulator runs this same image.

#![no_std]
#![no_main]

extern crate alloc;

mod address;
mod bytes;
mod clock;
mod drivers;
mod fault;
mod heap;
mod layout;
mod log;
mod mmu;
mod network;
mod random;
mod stack;
mod start;

use alloc::boxed::Box;

use scotopic_appliance::fabric::Fabric;
use scotopic_appliance::http::{Hooks, Server};
use scotopic_appliance::service::Service;
use scotopic_appliance::tls::Tls;
use scotopic_appliance::{Accelerator, Booted};

use clock::BoardClock;
use drivers::fabric::Cores;
use drivers::sd::Sd;
use drivers::{interrupts, pmu, timer, uart};
use network::Tcp;

const STACK_PAGES: usize = (layout::STACK.end - layout::STACK.start) / 4096;

aarch64_rt::entry!(main, STACK_PAGES);

fn main(_: u64, _: u64, _: u64, _: u64) -> ! {
    uart::init();
    // SAFETY: The heap starts below.
    unsafe { start::check_board() }.unwrap_or_else(|cause| fault::halt(&cause));
    heap::init();
    interrupts::init();
    pmu::init();
    defmt::info!("Scotopic {=str}", env!("CARGO_PKG_VERSION"));
    if !bytes::self_test() {
        fault::halt(&"the byte routines failed their self-test");
    }

    // SAFETY: This is the only call.
    let card = unsafe { Sd::new() }.unwrap_or_else(|fault| fault::halt(&scotopic_store::Error::Card(fault)));
    let Booted { store, tls, mac, address } =
        scotopic_appliance::boot(Box::new(card), random::install).unwrap_or_else(|error| fault::halt(&error));
    let random = store.random().clone();

    // SAFETY: This is the only call.
    let cores = unsafe { Cores::new() }.unwrap_or_else(|error| fault::halt(&error));
    let geometry = cores.geometry();
    defmt::info!(
        "the fabric has {} cores of {} bits and {} global words",
        geometry.cores,
        geometry.width.bits(),
        geometry.global_words
    );
    let accelerator = Accelerator::new(cores, scotopic_packs::BUILT_IN).unwrap_or_else(|error| fault::halt(&error));
    let service = Service::new(accelerator, store, Some(heap::bytes_in_use));
    match service.failure() {
        Some(cause) => defmt::error!("{=str}", cause),
        None => defmt::info!("the self-tests have passed, and the appliance is locked"),
    }
    let mut server = Server::new(service, BoardClock::new(), Hooks { log: log::refusal, wipe_stack: stack::wipe });

    // SAFETY: This is the only call.
    let mut network = Tls::new(unsafe { Tcp::new(mac, address, &random, server.now()) }, tls, random);
    loop {
        network.inner.receive_frames(server.now());
        let server_delay = server.poll(&mut network);
        let delay = network.inner.send_frames(server.now()).min(server_delay);
        if !delay.is_zero() {
            heap::restock();
            timer::set_alarm(delay);
            interrupts::sleep(&[interrupts::TIMER, interrupts::ETHERNET]);
        }
    }
}
