//! Runs an appliance without a board, on a loopback address. `docs/emulator.md` describes the two
//! engines.

mod error;
mod model;
mod options;
#[cfg(target_os = "linux")]
mod rtl;
mod worker;

use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

use scotopic_isa::Config;

pub use error::Error;
pub use model::Simulated;
pub use options::{Engine, LogDestination, Options};
use worker::Worker;

/// A running appliance. Dropping it stops it.
#[derive(Debug)]
pub struct Appliance {
    address: SocketAddr,
    worker: Worker,
}

impl Appliance {
    /// Starts an appliance, and returns once it answers requests.
    pub fn start(options: Options) -> Result<Self, Error> {
        let config = Config::named(&options.config).ok_or_else(|| Error::UnknownConfig(options.config.clone()))?;
        if !options.listen.ip().is_loopback() {
            return Err(Error::NotLoopback(options.listen));
        }
        let (worker, address) = match options.engine {
            Engine::Model if options.firmware_log.is_some() => return Err(Error::NeedsRtl("a firmware log")),
            Engine::Model if options.waveform.is_some() => return Err(Error::NeedsRtl("a waveform")),
            Engine::Model => Worker::start(move |owner| model::run(config, options.listen, owner))?,
            #[cfg(target_os = "linux")]
            Engine::Rtl => Worker::start(move |owner| rtl::run(&options, owner))?,
            #[cfg(not(target_os = "linux"))]
            Engine::Rtl => return Err(Error::NeedsLinux),
        };
        Ok(Self { address, worker })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Such as `http://127.0.0.1:41234`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Why the appliance has stopped, if it has. Ask after a connection to it breaks: this waits a
    /// moment for the reason.
    pub fn failure(&self) -> Option<Error> {
        self.worker.ending_within(Duration::from_millis(500))
    }

    /// Blocks for as long as the appliance runs, and says what stopped it.
    pub fn wait(self) -> Error {
        self.worker.ending()
    }
}

/// A listening socket and its address, with the port filled in.
fn bind(address: SocketAddr) -> Result<(TcpListener, SocketAddr), Error> {
    let bound = TcpListener::bind(address).and_then(|listener| listener.local_addr().map(|local| (listener, local)));
    bound.map_err(Error::while_trying(format!("listen on {address}")))
}
