//! When constant-time replies leave if table probes are slow. The service runs over the simulator
//! on a clock of the test's own, so every time is exact.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use scotopic_appliance::Accelerator;
use scotopic_appliance::fabric::{Completion, Fabric, Geometry};
use scotopic_appliance::http::{Clock, Closed, Hooks, Network, Server, unseen_time};
use scotopic_appliance::service::Service;
use scotopic_emulator::Simulated;
use scotopic_isa::{Beat, Config};
use scotopic_protocol::Counts;
use serde_json::Value;

use crate::connections::head;
use crate::constant_time::{Authority, diagonal};
use crate::rig::TABLE;

#[derive(Default)]
struct Time {
    /// Delays and sleeps so far.
    extra: Cell<Duration>,
    delay_per_probe: Cell<Duration>,
    last_reading: Cell<Duration>,
}

struct TestClock(Rc<Time>);

impl Clock for TestClock {
    fn now(&self, work: Counts) -> Duration {
        self.0.last_reading.set(unseen_time(work) + self.0.extra.get());
        self.0.last_reading.get()
    }

    fn sleep(&self, time: Duration) {
        self.0.extra.update(|extra| extra + time);
    }
}

struct SlowProbes(Simulated, Rc<Time>);

impl Fabric for SlowProbes {
    const ENGINE: &'static str = Simulated::ENGINE;

    fn geometry(&self) -> Geometry {
        self.0.geometry()
    }

    fn write<T>(&mut self, range: Range<usize>, fill: impl FnOnce(&mut [Beat]) -> T) -> T {
        self.0.write(range, fill)
    }

    fn read(&mut self, range: Range<usize>) -> &[Beat] {
        self.0.read(range)
    }

    fn run(&mut self, commands: Range<usize>, cycle_limit: u32) -> Completion {
        self.0.run(commands, cycle_limit)
    }

    fn instructions(&self) -> Option<u64> {
        None
    }

    fn probed(&mut self, probes: u64) {
        self.1.extra.update(|extra| extra + self.1.delay_per_probe.get() * probes as u32);
    }
}

/// Two clients, each with what it has yet to send and what it has received.
#[derive(Default)]
struct Clients {
    accepted: usize,
    streams: [(Vec<u8>, Vec<u8>); 2],
}

impl Network for Clients {
    type Socket = usize;

    fn accept(&mut self) -> Option<usize> {
        let next = (self.accepted < self.streams.len()).then_some(self.accepted)?;
        self.accepted += 1;
        Some(next)
    }

    fn receive(&mut self, socket: &mut usize, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let input = &mut self.streams[*socket].0;
        let used = if input.is_empty() { 0 } else { take(input) };
        Ok(input.drain(..used).len())
    }

    fn send(&mut self, socket: &mut usize, bytes: &[u8]) -> Result<usize, Closed> {
        self.streams[*socket].1.extend(bytes);
        Ok(bytes.len())
    }

    fn shut_down(&mut self, _: &mut usize) {}

    fn release(&mut self, _: usize) {}
}

struct Bench {
    time: Rc<Time>,
    server: Server<Service<SlowProbes>, Clients>,
    clients: Clients,
}

impl Bench {
    fn new(delay_per_probe: Duration, key: &[u8]) -> Bench {
        let time = Rc::<Time>::default();
        let fabric = SlowProbes(Simulated::new(Config::named("small").unwrap()), time.clone());
        let service = Service::new(Accelerator::new(fabric, scotopic_packs::BUILT_IN).unwrap());
        let server = Server::new(service, TestClock(time.clone()), Hooks::default());
        let mut bench = Bench { time, server, clients: Clients::default() };
        bench.call(0, &format!("POST {TABLE}?bits=8"), b"");
        bench.call(1, "PUT /v1/keys/k", key);
        bench.time.delay_per_probe.set(delay_per_probe);
        bench
    }

    fn send(&mut self, client: usize, request: &str, body: &[u8]) {
        self.clients.streams[client].0 = [head(request, body.len()).as_bytes(), body].concat();
    }

    /// A reply and the time at which it left.
    fn reply(&mut self, client: usize) -> (Value, Duration) {
        while self.clients.streams[client].1.is_empty() {
            assert!(self.server.poll(&mut self.clients).is_zero());
        }
        let text = String::from_utf8(std::mem::take(&mut self.clients.streams[client].1)).unwrap();
        (serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).unwrap(), self.time.last_reading.get())
    }

    fn call(&mut self, client: usize, request: &str, body: &[u8]) -> (Value, Duration) {
        self.send(client, request, body);
        self.reply(client)
    }
}

#[derive(Debug, PartialEq)]
struct Outcome {
    reply: Value,
    release: Duration,
    /// Of a second client, whose request has come before the first's is run.
    other_wait: Duration,
    overruns: Value,
}

fn decrypt(delay_per_probe: Duration, constant_time: bool) -> Outcome {
    let authority = Authority::new();
    let key = authority.key(&diagonal([1, 0]), constant_time);
    let mut bench = Bench::new(delay_per_probe, &key);
    let start = bench.server.now();
    bench.send(0, "POST /v1/qf/decrypt?keys=k", &authority.ciphertext(4321));
    bench.send(1, "PUT /v1/keys/other", &key);
    let (reply, released) = bench.reply(0);
    assert!(bench.clients.streams[1].1.is_empty());
    assert_eq!(reply["results"][0].as_str().unwrap().parse(), Ok(4321));
    let other_wait = bench.reply(1).1 - start;
    let overruns = bench.call(1, "GET /v1/health", b"").0["overruns"].clone();
    Outcome { reply, release: released - start, other_wait, overruns }
}

/// The delay for each probe that makes up this share of a reply's wait.
fn share_of_wait(outcome: &Outcome, share: f64) -> Duration {
    let (wait, probes) = (&outcome.reply["hold"]["wait_ms"], &outcome.reply["stats"]["table_probes"]);
    Duration::from_secs_f64(share * wait.as_f64().unwrap() / probes.as_f64().unwrap() / 1e3)
}

#[test]
fn slow_probes_move_neither_the_release_nor_another_clients_wait() {
    let prompt = decrypt(Duration::ZERO, true);
    assert!((prompt.release.as_secs_f64() * 1e3 - prompt.reply["hold"]["deadline_ms"].as_f64().unwrap()).abs() < 1e-9);
    assert!(prompt.other_wait > prompt.release && prompt.overruns == 0);
    for share in [0.01, 0.5, 0.99] {
        assert_eq!(decrypt(share_of_wait(&prompt, share), true), prompt);
    }

    let (variable, slowed) = (decrypt(Duration::ZERO, false), decrypt(share_of_wait(&prompt, 0.01), false));
    assert!(slowed.release > variable.release && slowed.other_wait > variable.other_wait);
}

#[test]
fn an_overrun_is_counted_and_waits_for_the_next_multiple() {
    let prompt = decrypt(Duration::ZERO, true);
    for share in [1.01, 2.0] {
        let late = decrypt(share_of_wait(&prompt, share), true);
        assert_eq!((late.release, &late.overruns, &late.reply), (2 * prompt.release, &1.into(), &prompt.reply));
    }
}
