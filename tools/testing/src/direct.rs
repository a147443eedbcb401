//! The service and its HTTP server on the caller's thread, with no sockets and no TLS.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::rc::Rc;
use std::time::Duration;

use scotopic_appliance::http::{Closed, Hooks, Network, Server};
use scotopic_appliance::service::Service;
use scotopic_appliance::{Accelerator, BootError};
use scotopic_isa::Config;
use scotopic_provision::{Certificate, Plan};
use scotopic_simulated::{Simulated, Tapped};
use scotopic_store::{Card, Cost, MemoryCard, Passphrase};
use serde_json::json;

use crate::rigged::{ExactClock, Rigged};
use crate::{Answer, Controls, head};

pub const PASSPHRASE: &str = "a passphrase for tests";
pub const ADMINISTRATOR: &str = "adadadadadadadadadadadadadadadadadadadadadadadadadadadadadadadad";
pub const ENTROPY: &str = "thirty-two bytes that are not random";
/// The smallest card, and one whose store reaches the limit on all.
pub const SMALL_CARD: u64 = 69 * 2048;
pub const LARGE_CARD: u64 = 256 * 2048;

/// A card with [`PASSPHRASE`] and [`ADMINISTRATOR`], which allows every scheme.
pub fn provisioned(sectors: u64) -> MemoryCard {
    card(sectors, true)
}

fn card(sectors: u64, insecure: bool) -> MemoryCard {
    let mut card = MemoryCard::new(sectors);
    scotopic_store::write_partition_table(&mut card).unwrap();
    write_store(Box::new(card.clone()), insecure).unwrap();
    card
}

pub fn provision(card: Box<dyn Card>) -> Result<(), scotopic_provision::Error> {
    write_store(card, true)
}

fn write_store(card: Box<dyn Card>, insecure: bool) -> Result<(), scotopic_provision::Error> {
    let plan = Plan {
        certificate: &Certificate::self_signed(&["127.0.0.1".into()])?,
        mac: None,
        address: None,
        passphrase: Passphrase::new(PASSPHRASE)?,
        cost: Cost::LEAST,
        administrator: "admin",
        token: &ADMINISTRATOR.parse().unwrap(),
        insecure,
    };
    plan.write_store(card, plan.cost)
}

pub fn unlock_body(passphrase: &str) -> Vec<u8> {
    json!({ "passphrase": passphrase, "entropy": ENTROPY, "time": 1_000_000 }).to_string().into()
}

#[derive(Default)]
struct Stream {
    input: VecDeque<u8>,
    output: Vec<u8>,
    gone: bool,
    released: bool,
}

#[derive(Default)]
struct Streams {
    all: Vec<Stream>,
    waiting: VecDeque<(usize, IpAddr)>,
}

impl Network for Streams {
    type Socket = usize;

    fn accept(&mut self) -> Option<(usize, IpAddr)> {
        self.waiting.pop_front()
    }

    fn receive(&mut self, socket: &mut usize, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let Stream { input, gone, .. } = &mut self.all[*socket];
        if input.is_empty() {
            return if *gone { Err(Closed) } else { Ok(0) };
        }
        let used = take(input.as_slices().0);
        Ok(input.drain(..used).len())
    }

    fn send(&mut self, socket: &mut usize, bytes: &[u8]) -> Result<usize, Closed> {
        self.all[*socket].output.extend(bytes);
        Ok(bytes.len())
    }

    fn shut_down(&mut self, _: &mut usize) {}

    fn release(&mut self, socket: usize) {
        (self.all[socket].input, self.all[socket].released) = (VecDeque::new(), true);
    }
}

pub struct Direct {
    pub controls: Rc<Controls>,
    /// Where new connections come from.
    pub peer: IpAddr,
    server: Server<Service<Tapped<Rigged>>, Streams>,
    streams: Streams,
}

impl Direct {
    /// An operational appliance on a new card.
    pub fn start() -> Direct {
        Direct::unlocked(&provisioned(LARGE_CARD))
    }

    /// One that refuses the insecure schemes.
    pub fn strict() -> Direct {
        Direct::unlocked(&card(LARGE_CARD, false))
    }

    #[track_caller]
    pub fn unlocked(card: &MemoryCard) -> Direct {
        let mut direct = Direct::boot(Box::new(card.clone()), Rc::default()).unwrap();
        direct.unlock(PASSPHRASE).with(204);
        direct
    }

    pub fn boot(card: Box<dyn Card>, controls: Rc<Controls>) -> Result<Direct, BootError> {
        let store = scotopic_appliance::boot(card, |_| {})?.store;
        let fabric = Tapped { fabric: Simulated::new(Config::named("small").unwrap()), tap: Rigged(controls.clone()) };
        let service = Service::new(Accelerator::new(fabric, scotopic_packs::BUILT_IN).unwrap(), store, None);
        let server = Server::new(service, ExactClock(controls.clone()), Hooks::default());
        Ok(Direct { controls, peer: [192, 0, 2, 1].into(), server, streams: Streams::default() })
    }

    pub fn now(&self) -> Duration {
        self.server.now()
    }

    /// Says whether the appliance has more to do.
    pub fn poll(&mut self) -> bool {
        self.server.poll(&mut self.streams).is_zero()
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
