//! Runs an appliance without a board, on a loopback address. `docs/emulator.md` describes the two
//! engines.

mod card;
mod error;
mod kernel;
mod model;
mod options;
mod products;
#[cfg(target_os = "linux")]
mod rtl;
mod worker;

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use card::Known;
pub use card::default_efuses;
pub use error::Error;
pub use kernel::{KernelRun, Outcome};
pub use options::{Disturbance, Engine, LogDestination, Options};
use scotopic_client::{Access, Client};
use scotopic_isa::Config;
use worker::Worker;

/// A running appliance. Dropping it cuts its power.
pub struct Appliance {
    address: SocketAddr,
    engine: Engine,
    known: Known,
    worker: Worker,
}

impl fmt::Debug for Appliance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Appliance")
            .field("address", &self.address)
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}

impl Appliance {
    /// Starts an appliance, and returns once it answers requests.
    pub fn start(options: Options) -> Result<Self, Error> {
        let config = Config::named(&options.config).ok_or_else(|| Error::UnknownConfig(options.config.clone()))?;
        let (engine, listen) = (options.engine, options.listen);
        if !listen.ip().is_loopback() {
            return Err(Error::NotLoopback(listen));
        }
        let provision = || card::provision(listen.ip(), options.insecure);
        let (chip, megahertz) = (config.chip, options.megahertz.unwrap_or(config.chip.megahertz));
        if !chip.megahertz_range.contains(&megahertz) {
            return Err(Error::Clock(megahertz, chip.megahertz_range.clone()));
        }
        let (inserted, known) =
            options.card.as_deref().map_or_else(provision, |path| card::open(path, options.efuses.as_deref()))?;
        let (worker, address) = match engine {
            Engine::Model if options.firmware_log.is_some() => return Err(Error::NeedsRtl("a firmware log")),
            Engine::Model if options.waveform.is_some() => return Err(Error::NeedsRtl("a waveform")),
            Engine::Model if options.check_caches => return Err(Error::NeedsRtl("the cache check")),
            Engine::Model if megahertz != chip.megahertz => return Err(Error::NeedsRtl("another clock")),
            Engine::Model if options.firmware.is_some() => return Err(Error::NeedsRtl("another firmware")),
            Engine::Model => Worker::start(move |owner| model::run(config, listen, &inserted, owner))?,
            #[cfg(target_os = "linux")]
            Engine::Rtl => Worker::start(move |owner| rtl::run(&options, chip, inserted, owner))?,
            #[cfg(not(target_os = "linux"))]
            Engine::Rtl => return Err(Error::NeedsLinux),
        };
        let appliance = Self { address, engine, known, worker };
        if let Some(passphrase) = appliance.passphrase() {
            let unlocked = appliance
                .client()?
                .with_records(None)
                .unlock(passphrase)
                .map_err(Error::while_trying("unlock the appliance"));
            unlocked.map_err(|error| appliance.failure().unwrap_or(error))?;
        }
        Ok(appliance)
    }

    /// Its certificates, with its administrator's token if it provisioned itself.
    pub fn access(&self) -> &Access {
        &self.known.access
    }

    /// What unlocks it, if it provisioned itself.
    pub fn passphrase(&self) -> Option<&str> {
        self.known.passphrase.as_deref().map(String::as_str)
    }

    /// A client with that [access](Self::access). It has no time-out, since an emulator is slow.
    pub fn client(&self) -> Result<Client, Error> {
        Client::with_timeout(&self.url(), self.access(), None).map_err(Error::while_trying("make a client"))
    }

    /// It takes effect a moment after this returns.
    pub fn disturb(&self, disturbance: Disturbance) -> Result<(), Error> {
        if self.engine == Engine::Rtl {
            self.worker.disturb(disturbance)
        } else {
            Err(Error::NeedsRtl("a disturbance"))
        }
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Such as `https://127.0.0.1:41234`.
    pub fn url(&self) -> String {
        format!("https://{}", self.address)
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
