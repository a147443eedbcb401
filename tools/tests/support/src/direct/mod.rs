//! The service and its HTTP server on the caller's thread, with no sockets and no TLS.

mod card;
mod streams;

use std::net::IpAddr;
use std::rc::Rc;
use std::time::Duration;

pub use card::*;
use scotopic_appliance::{BootError, Service};
use scotopic_compute::Accelerator;
use scotopic_http::{Hooks, Server};
use scotopic_isa::Config;
use scotopic_simulated::{Simulated, Tapped};
use scotopic_store::{MemoryCard, Platform};
use streams::{Stream, Streams};

use crate::rigged::{ExactClock, Rigged};
use crate::{Answer, Controls, head};

pub struct Direct {
    pub controls: Rc<Controls>,
    /// Where new connections come from.
    pub peer: IpAddr,
    server: Server<Service, Streams>,
    streams: Streams,
}

impl Direct {
    /// An operational appliance on a new card.
    pub fn start() -> Direct {
        Direct::unlocked(&provisioned(LARGE_CARD))
    }

    /// One that refuses the insecure schemes.
    pub fn strict() -> Direct {
        Direct::unlocked(&card::card(LARGE_CARD, false))
    }

    #[track_caller]
    pub fn unlocked(card: &MemoryCard) -> Direct {
        let mut direct = Direct::boot(platform(card.clone()), Rc::default()).unwrap();
        direct.unlock(PASSPHRASE).with(204);
        direct
    }

    pub fn boot(platform: Platform, controls: Rc<Controls>) -> Result<Direct, BootError> {
        let booted = scotopic_appliance::boot(platform, |_| {})?;
        let fabric = Tapped { fabric: Simulated::new(Config::named("small").unwrap()), tap: Rigged(controls.clone()) };
        let service = Service::new(Accelerator::new(fabric), scotopic_packs::BUILT_IN, booted, None);
        let server = Server::new(service, ExactClock(controls.clone()), Hooks::default());
        Ok(Direct { controls, peer: [192, 0, 2, 1].into(), server, streams: Streams::default() })
    }

    pub fn now(&self) -> Duration {
        self.server.now()
    }

    /// Says whether the appliance has more to do.
    pub fn poll(&mut self) -> bool {
        let delay = self.server.poll(&mut self.streams);
        // It waits a moment for an upload whose turn it is.
        let is_brief = delay < Duration::from_millis(10);
        self.controls.pass(if is_brief { delay } else { Duration::ZERO });
        is_brief
    }

    pub fn connect(&mut self) -> usize {
        self.streams.all.push(Stream::default());
        self.streams.waiting.push_back((self.streams.all.len() - 1, self.peer));
        self.streams.all.len() - 1
    }

    pub fn write(&mut self, client: usize, bytes: &[u8]) {
        self.streams.all[client].input.extend(bytes);
    }

    /// Opens a connection and puts a request on it. Nothing runs yet.
    pub fn send(&mut self, token: Option<&str>, request: &str, body: &[u8]) -> usize {
        let client = self.connect();
        self.write(client, &[head(token, request, body.len()).as_bytes(), body].concat());
        client
    }

    pub fn hang_up(&mut self, client: usize) {
        self.streams.all[client].gone = true;
    }

    pub fn is_released(&self, client: usize) -> bool {
        self.streams.all[client].released
    }

    pub fn has_reply(&self, client: usize) -> bool {
        !self.streams.all[client].output.is_empty()
    }

    pub fn take_output(&mut self, client: usize) -> Vec<u8> {
        std::mem::take(&mut self.streams.all[client].output)
    }

    /// Runs until the reply has come, and hangs up.
    #[track_caller]
    pub fn reply(&mut self, client: usize) -> Answer {
        while !self.has_reply(client) {
            assert!(self.poll(), "the appliance has gone to sleep without a reply");
        }
        self.hang_up(client);
        Answer::read(&mut &self.take_output(client)[..]).unwrap()
    }

    #[track_caller]
    pub fn call_as(&mut self, token: Option<&str>, request: &str, body: &[u8]) -> Answer {
        let client = self.send(token, request, body);
        self.reply(client)
    }

    /// As the administrator.
    #[track_caller]
    pub fn call(&mut self, request: &str, body: &[u8]) -> Answer {
        self.call_as(Some(ADMINISTRATOR), request, body)
    }

    pub fn unlock(&mut self, passphrase: &str) -> Answer {
        self.call_as(None, "POST /v1/unlock", &unlock_body(passphrase))
    }

    #[track_caller]
    pub fn metric(&mut self, series: &str) -> u64 {
        crate::metric(&self.call("GET /v1/metrics", b"").text(), series)
    }
}
