//! The model engine: the appliance crate on the host, over the instruction-set simulator.

mod sockets;

use std::cell::Cell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use scotopic_appliance::Service;
use scotopic_compute::Accelerator;
use scotopic_http::tls::Tls;
use scotopic_http::{Clock, Hooks, Server, unseen_time};
use scotopic_isa::Config;
use scotopic_protocol::{Chip, Counts};
use scotopic_simulated::Simulated;
use scotopic_store::{Devices, Noise, Platform};
use sockets::Sockets;

use crate::Error;
use crate::card::Inserted;
use crate::worker::{Owner, Wake};

/// Follows the host's clock only while the appliance is idle, as QEMU's does. The time that the
/// simulator takes is no part of the appliance's.
#[derive(Clone)]
struct IdleClock(Rc<Cell<Duration>>, &'static Chip);

impl Clock for IdleClock {
    fn now(&self, work: Counts) -> Duration {
        self.0.get() + unseen_time(work, self.1)
    }

    fn sleep(&self, time: Duration) {
        thread::sleep(time);
        self.0.update(|idle| idle + time);
    }
}

pub fn run(config: Config, listen: SocketAddr, inserted: &Inserted, owner: &Owner) -> Result<(), Error> {
    let (listener, address) = crate::worker::bind(listen)?;
    loop {
        let sockets = listener.try_clone().and_then(Sockets::new).map_err(Error::while_trying("set up the socket"))?;
        // Here the host's random source stands in for the noise, and ring draws on it directly.
        let (card, devices) = (Box::new(inserted.card.clone()), Devices::emulated(inserted.efuses.clone()));
        let platform =
            Platform { card, devices, noise: Noise::new(rand::random), memory_bytes: config.chip.limits.store };
        let booted = scotopic_appliance::boot(platform, |_| {});
        let booted = booted.map_err(Error::while_trying("boot"))?;
        let network = Tls::new(sockets, booted.tls.clone(), booted.store.random().clone());
        let service = Service::new(Accelerator::new(Simulated::new(config)), scotopic_packs::BUILT_IN, booted, None);
        owner.announce(address);
        if serve(service, config.chip, network, owner)? == Wake::Stop {
            return Ok(());
        }
    }
}

/// Until the owner says to stop, or it is time to restart.
fn serve(service: Service, chip: &'static Chip, mut network: Tls<Sockets>, owner: &Owner) -> Result<Wake, Error> {
    let clock = IdleClock(Rc::default(), chip);
    let mut server = Server::new(service, clock.clone(), Hooks::default());
    loop {
        let (delay, asleep) = (server.poll(&mut network), Instant::now());
        let left = server.handler().restarts_at().map_or(Duration::MAX, |time| time.saturating_sub(server.now()));
        let wake = owner.wait(network.inner.awaited(), Some(delay.min(left)))?;
        if wake == Wake::Stop || left.is_zero() {
            return Ok(wake);
        }
        clock.0.update(|idle| idle + asleep.elapsed());
    }
}
