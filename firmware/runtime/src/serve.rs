//! From the card to the loop.

use alloc::boxed::Box;

use scotopic_appliance::Service;
use scotopic_compute::Accelerator;
use scotopic_compute::fabric::Fabric;
use scotopic_drivers::gem::Gem;
use scotopic_drivers::{Sd, Tcp};
use scotopic_http::tls::Tls;
use scotopic_http::{Hooks, Server};
use scotopic_protocol::identity::Network;
use scotopic_store::{Noise, Platform};

use crate::card::Metered;
use crate::clock::{self, BoardClock};
use crate::ethernet::Ethernet;
use crate::{Delay, Machine, fabric, halt, heap, log, own, random, watchdog};

/// # Safety
///
/// Call it only once, after [`heap::init`].
pub unsafe fn run<M: Machine>() -> ! {
    M::PERIPHERALS.gic.start(&[M::PERIPHERALS.ethernet_interrupt, own::CHIP.interrupt]);
    defmt::info!("Scotopic {=str}", env!("CARGO_PKG_VERSION"));
    if !crate::bytes::self_test() {
        halt::<M>(&"the byte routines failed their self-test");
    }

    let card = Sd::new(M::PERIPHERALS.sd, M::PERIPHERALS.sd_kilohertz, Delay::<M>::NEW)
        .unwrap_or_else(|fault| halt::<M>(&scotopic_store::Error::Card(fault)));
    let (card, noise) = (Box::new(Metered::<M, _>::new(card)), Noise::new(M::noise));
    let platform = Platform { card, devices: M::device_keys(), noise, memory_bytes: own::CHIP.limits.store };
    let booted = scotopic_appliance::boot(platform, random::install);
    let booted = booted.unwrap_or_else(|error| halt::<M>(&error));
    let (tls, Network { mac, address }) = (booted.tls.clone(), booted.store.identity().network);
    let random = booted.store.random().clone();

    // SAFETY: This is the only call.
    let cores = unsafe { fabric::Driver::<M>::new() }.unwrap_or_else(|error| halt::<M>(&error));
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
    let mut server = Server::new(service, BoardClock::<M>::NEW, Hooks { log: log::refusal, wipe_stack: M::wipe_stack });

    // SAFETY: This is the only call.
    let controller = unsafe { Gem::new(Ethernet::<M>::as_loaded(), mac) };
    let mut network = Tls::new(Tcp::new(controller, mac, address, &random, server.now()), tls, random);
    let mut guard = watchdog::Guard::start::<M>();
    loop {
        let now = server.now();
        guard.attend(now);
        if server.handler().restarts_at().is_some_and(|time| time <= now) {
            watchdog::restart::<M>();
        }
        network.inner.receive_frames(now);
        let server_delay = server.poll(&mut network);
        let delay = network.inner.send_frames(server.now()).min(server_delay);
        if !delay.is_zero() {
            heap::refill();
            clock::set_alarm::<M>(delay);
            // A job that has ended keeps its interrupt raised until its operation asks for it.
            let sources = [M::PERIPHERALS.timer_interrupt, M::PERIPHERALS.ethernet_interrupt, own::CHIP.interrupt];
            clock::sleep::<M>(&sources[..if accelerator.awaits_run() { 3 } else { 2 }]);
        }
    }
}
