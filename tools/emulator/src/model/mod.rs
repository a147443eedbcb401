//! The model engine: the appliance crate on the host, over the instruction-set simulator.

mod sockets;

use std::cell::Cell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use scotopic_appliance::{Booted, Service};
use scotopic_compute::Accelerator;
use scotopic_http::tls::Tls;
use scotopic_http::{Clock, Hooks, Server, unseen_time};
use scotopic_isa::Config;
use scotopic_protocol::Counts;
use scotopic_provision::CardFile;
use scotopic_simulated::Simulated;
use sockets::Sockets;

use crate::Error;
use crate::worker::{Owner, Wake};

/// Follows the host's clock only while the appliance is idle, as QEMU's does. The time that the
/// simulator takes is no part of the appliance's.
#[derive(Clone, Default)]
struct IdleClock(Rc<Cell<Duration>>);

impl Clock for IdleClock {
    fn now(&self, work: Counts) -> Duration {
        self.0.get() + unseen_time(work)
    }

    fn sleep(&self, time: Duration) {
        thread::sleep(time);
        self.0.update(|idle| idle + time);
    }
}

pub fn run(config: Config, listen: SocketAddr, card: CardFile, owner: &Owner) -> Result<(), Error> {
    let (listener, address) = crate::worker::bind(listen)?;
    let sockets = Sockets::new(listener).map_err(Error::while_trying("set up the socket"))?;
    // Here ring draws on the host's random source.
    let Booted { store, tls, .. } =
        scotopic_appliance::boot(Box::new(card), |_| {}).map_err(Error::while_trying("boot"))?;
    let mut network = Tls::new(sockets, tls, store.random().clone());
    let service = Service::new(Accelerator::new(Simulated::new(config)), scotopic_packs::BUILT_IN, store, None);
    let clock = IdleClock::default();
    let mut server = Server::new(service, clock.clone(), Hooks::default());
    owner.announce(address);
    loop {
        let (delay, asleep) = (server.poll(&mut network), Instant::now());
        if owner.wait(network.inner.awaited(), Some(delay))? == Wake::Stop {
            return Ok(());
        }
        clock.0.update(|idle| idle + asleep.elapsed());
    }
}
