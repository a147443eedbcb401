//! The model engine: the appliance crate on the host, over the instruction-set simulator.

mod fabric;
mod sockets;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use scotopic_appliance::Accelerator;
use scotopic_appliance::http::{Clock, Server, unseen_time};
use scotopic_appliance::service::Service;
use scotopic_isa::Config;
use scotopic_protocol::Counts;

use crate::Error;
use crate::worker::{Owner, Wake};
pub use fabric::Simulated;
use sockets::Sockets;

struct HostClock(Instant);

impl Clock for HostClock {
    fn now(&self, work: Counts) -> Duration {
        self.0.elapsed() + unseen_time(work)
    }
}

pub fn run(config: Config, listen: SocketAddr, owner: &Owner) -> Result<(), Error> {
    let (listener, address) = crate::bind(listen)?;
    let mut sockets = Sockets::new(listener).map_err(Error::while_trying("set up the socket"))?;
    let accelerator = Accelerator::new(Simulated::new(config), scotopic_packs::BUILT_IN)
        .map_err(Error::while_trying("load the microcode"))?;
    let mut server = Server::new(Service::new(accelerator), HostClock(Instant::now()), |_| {});
    owner.announce(address);
    loop {
        let delay = server.poll(&mut sockets);
        if owner.wait(sockets.awaited(), Some(delay))? == Wake::Stop {
            return Ok(());
        }
    }
}
