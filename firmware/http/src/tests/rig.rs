//! A server on a network, a clock and a handler that the tests control.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::net::{IpAddr, SocketAddr};
use core::time::Duration;

use scotopic_protocol::Counts;

use crate::*;

/// What each part of the handler adds to the instruction count.
pub const BEGIN_COST: u64 = 1_000_000;
pub const PIECE_COST: u64 = 300;
pub const BYTE_COST: u64 = 1;
pub const ENDING_COST: u64 = 10_000;
/// A held request takes a second for each byte of its body.
pub const HOLD_PERIOD: Duration = Duration::from_secs(20);
pub const LARGEST_BODY: u64 = 1 << 20;
pub const SLOW_REQUEST: Duration = Duration::from_secs(100);
/// A request takes one for each `#` at the end of its body.
pub const SLICE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct World {
    pub time: Cell<Duration>,
    pub instructions: Cell<u64>,
    pub overruns: Cell<u64>,
    /// Of the paths `/a` and `/b`. The others have no credential.
    accounts: [Rc<Account>; 2],
}

impl World {
    pub fn spend(&self, instructions: u64) {
        self.instructions.update(|total| total + instructions);
    }
}

impl Clock for Rc<World> {
    fn now(&self, _: Counts) -> Duration {
        self.time.get()
    }

    /// Wakes early, as a real one may.
    fn sleep(&self, time: Duration) {
        self.time.update(|now| now + time.min(Duration::from_secs(7)));
    }
}

/// Echoes bodies, except on the paths that it names.
pub struct Echo(Rc<World>);

impl Handler for Echo {
    /// The path, the body, and whether that is whole.
    type Exchange = (String, Vec<u8>, bool);

    fn largest_body(&self) -> u64 {
        LARGEST_BODY
    }

    fn counts(&self) -> Counts {
        Counts { firmware_instructions: Some(self.0.instructions.get()), ..Counts::ZERO }
    }

    fn begin(&mut self, request: &Request<'_>, _: IpAddr, _: &Rc<dyn Clock>) -> Result<Self::Exchange, Refusal> {
        self.0.spend(BEGIN_COST);
        let parameters = request.parameters(["prefix"].into_iter())?;
        match request.path {
            "/early" => Err(Refusal::wrong_method("PUT")),
            path => Ok((
                path.into(),
                parameters.get("prefix").unwrap_or_default().as_bytes().into(),
                request.body_bytes == Some(0),
            )),
        }
    }

    fn account(&self, (path, ..): &Self::Exchange) -> Option<Rc<Account>> {
        ["/a", "/b"].iter().position(|own| own == path).map(|index| self.0.accounts[index].clone())
    }

    fn ask_for_turn(&self) {}

    fn feed(&mut self, (_, body, is_whole): &mut Self::Exchange, bytes: &[u8], is_last: bool) -> Result<(), Refusal> {
        self.0.spend(PIECE_COST + BYTE_COST * bytes.len() as u64);
        body.extend(bytes);
        *is_whole = is_last;
        (!bytes.contains(&b'!')).then_some(()).ok_or(Refusal::new(Status::BAD_REQUEST, "shout", "no shouting"))
    }

    fn readiness(&self, (_, body, is_whole): &Self::Exchange) -> Readiness {
        match is_whole {
            false => Readiness::Waiting,
            true if body.starts_with(b"...") => Readiness::Paused,
            true => Readiness::Due,
        }
    }

    fn run(&mut self, exchange: &mut Self::Exchange) -> Result<Progress, Refusal> {
        if exchange.1.pop_if(|last| *last == b'#').is_some() {
            exchange.1.splice(..0, *b"...");
            self.0.time.update(|time| time + SLICE);
            return Ok(Progress::Paused(None));
        }
        self.answer(core::mem::take(exchange)).map(Progress::Done)
    }

    fn note(&mut self, event: Event<'_>) {
        self.0.overruns.update(|count| count + u64::from(matches!(event, Event::Overran)));
    }
}

impl Echo {
    fn answer(&mut self, (path, body, _): (String, Vec<u8>, bool)) -> Result<Reply, Refusal> {
        let world = Rc::clone(&self.0);
        match &*path {
            "/late" => return Err(Refusal::new(Status::UNPROCESSABLE, "late", "a \"quoted\"\nline")),
            "/empty" => return Ok(Reply::empty()),
            "/slow" => world.time.update(|time| time + SLOW_REQUEST),
            "/held" => {
                let hold = Hold { start: world.time.get(), period: HOLD_PERIOD };
                world.time.update(|time| time + Duration::from_secs(body.len() as u64));
                return Ok(Reply::empty().held(hold));
            }
            "/cost" => {
                return Ok(Reply::with_cost(Status::OK, body, move |body, cost| {
                    world.spend(ENDING_COST);
                    body.extend(Reply::encode(&(cost.work.firmware_instructions, cost.network_instructions)));
                }));
            }
            _ => {}
        }
        Ok(Reply::json(Status::OK, &String::from_utf8_lossy(&body)))
    }
}

#[derive(Default)]
pub struct Client {
    pub input: VecDeque<u8>,
    pub input_ended: bool,
    pub output: Vec<u8>,
    /// Takes no output.
    pub deaf: bool,
    pub shut_down: bool,
    pub released: bool,
}

pub struct Wires {
    pub clients: Vec<Client>,
    accepted: usize,
    /// The most bytes that move at once.
    pub segment: usize,
}

impl Network for Wires {
    type Socket = usize;

    fn accept(&mut self) -> Option<(usize, SocketAddr)> {
        let next = (self.accepted < self.clients.len()).then_some(self.accepted)?;
        self.accepted += 1;
        Some((next, ([192, 0, 2, 1], 0).into()))
    }

    fn receive(&mut self, socket: &mut usize, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let client = &mut self.clients[*socket];
        match client.input.as_slices().0 {
            [] if client.input_ended => Err(Closed),
            [] => Ok(0),
            bytes => {
                let used = take(&bytes[..bytes.len().min(self.segment)]);
                client.input.drain(..used);
                Ok(used)
            }
        }
    }

    fn send(&mut self, socket: &mut usize, bytes: &[u8]) -> Result<usize, Closed> {
        let client = &mut self.clients[*socket];
        assert!(!client.shut_down);
        let length = if client.deaf { 0 } else { bytes.len().min(self.segment) };
        client.output.extend(&bytes[..length]);
        Ok(length)
    }

    fn shut_down(&mut self, socket: &mut usize) {
        self.clients[*socket].shut_down = true;
    }

    fn release(&mut self, socket: usize) {
        self.clients[socket].released = true;
    }
}

pub struct Rig {
    pub world: Rc<World>,
    pub wires: Wires,
    server: Server<Echo, Wires>,
}

impl Rig {
    pub fn new() -> Self {
        let world = Rc::<World>::default();
        let server = Server::new(Echo(world.clone()), world.clone(), Hooks::default());
        Self { world, server, wires: Wires { clients: Vec::new(), accepted: 0, segment: usize::MAX } }
    }

    /// Opens a connection and sends `bytes` on it.
    pub fn connect(&mut self, bytes: impl AsRef<[u8]>) -> usize {
        self.wires.clients.push(Client::default());
        self.send(self.wires.clients.len() - 1, bytes);
        self.wires.clients.len() - 1
    }

    pub fn send(&mut self, client: usize, bytes: impl AsRef<[u8]>) {
        self.wires.clients[client].input.extend(bytes.as_ref());
        self.settle();
    }

    pub fn end(&mut self, client: usize) {
        self.wires.clients[client].input_ended = true;
        self.settle();
    }

    pub fn poll(&mut self) -> Duration {
        self.server.poll(&mut self.wires)
    }

    /// Polls until the server would sleep, and says for how long.
    pub fn settle(&mut self) -> Duration {
        let mut delays = (0..1_000_000).map(|_| self.poll());
        delays.find(|delay| !delay.is_zero()).expect("the server never rests")
    }

    pub fn pass(&mut self, time: Duration) {
        self.world.time.update(|now| now + time);
        self.settle();
    }

    /// What the client has been sent since the last call.
    pub fn read(&mut self, client: usize) -> String {
        String::from_utf8(core::mem::take(&mut self.wires.clients[client].output)).unwrap()
    }
}

pub fn post(target: &str, body: &str) -> String {
    format!("POST {target} HTTP/1.1\r\nHost: test\r\ncontent-LENGTH: {}\r\n\r\n{body}", body.len())
}

/// The whole reply to a request that `Echo` echoes.
pub fn echo(body: &str) -> String {
    format!(
        "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n\"{body}\"\n",
        body.len() + 3
    )
}
