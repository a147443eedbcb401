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
use chip::{devices, fabric, interrupts, jitter, keys, pmu, timer, watchdog};
use clock::BoardClock;
use scotopic_appliance::Service;
use scotopic_compute::Accelerator;
use scotopic_compute::fabric::Fabric;
use scotopic_drivers::gem::Gem;
use scotopic_drivers::{Sd, Tcp};
use scotopic_http::tls::Tls;
use scotopic_http::{Hooks, Server};
use scotopic_isa::boards::zynqmp::STACK;
use scotopic_protocol::identity::Network;
use scotopic_store::{Noise, Platform};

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
    let (card, noise) = (Box::new(meter::Metered(card)), Noise::new(jitter::sample));
    let booted = scotopic_appliance::boot(Platform { card, devices: keys::devices(), noise }, random::install);
    let booted = booted.unwrap_or_else(|error| fault::halt(&error));
    let (tls, Network { mac, address }) = (booted.tls.clone(), booted.store.identity().network);
    let random = booted.store.random().clone();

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
    let service = Service::new(accelerator.clone(), scotopic_packs::BUILT_IN, booted, Some(heap::bytes_in_use));
    match service.failure() {
        Some(cause) => defmt::error!("{=str}", cause.as_str()),
        None => defmt::info!("the self-tests have passed, and the appliance is locked"),
    }
    let mut server = Server::new(service, BoardClock::new(), Hooks { log: log::refusal, wipe_stack: stack::wipe });

    // SAFETY: This is the only call.
    let controller = unsafe { Gem::new(Ethernet(TransmitClock::as_loaded()), mac) };
    let mut network = Tls::new(Tcp::new(controller, mac, address, &random, server.now()), tls, random);
    let mut guard = watchdog::Guard::start();
    loop {
        let now = server.now();
        guard.attend(now);
        if server.handler().restarts_at().is_some_and(|time| time <= now) {
            watchdog::restart();
        }
        network.inner.receive_frames(now);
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
