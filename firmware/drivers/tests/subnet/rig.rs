//! A switch that may lose frames, its hosts, and a server that echoes.

use std::cell::Cell;
use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use scotopic_drivers::{Controller, Tcp};
use scotopic_http::{
    Account, Clock, Event, Handler, Hooks, Progress, Readiness, Refusal, Reply, Request, Server, Status,
};
use scotopic_protocol::Counts;
use scotopic_protocol::identity::StaticAddress;
use scotopic_store::Random;
use smoltcp::iface::{Config, Interface, SocketHandle, SocketSet};
use smoltcp::phy::{Device, DeviceCapabilities, RxToken, TxToken};
use smoltcp::socket::tcp::{Socket, SocketBuffer};
use smoltcp::time::Instant;
use smoltcp::wire::{EthernetAddress, IpCidr};

/// A frame takes one step to cross the switch.
const STEP: Duration = Duration::from_micros(100);
const APPLIANCE: u8 = 254;

#[defmt::global_logger]
struct Silent;

// SAFETY: It does nothing.
unsafe impl defmt::Logger for Silent {
    fn acquire() {}
    unsafe fn write(_: &[u8]) {}
    unsafe fn release() {}
    unsafe fn flush() {}
}

defmt::timestamp!("");

struct Port {
    input: Receiver<Vec<u8>>,
    output: Sender<Vec<u8>>,
}

struct Received(Vec<u8>);
struct Sending(Sender<Vec<u8>>);

impl RxToken for Received {
    fn consume<R, F: FnOnce(&[u8]) -> R>(self, read: F) -> R {
        read(&self.0)
    }
}

impl TxToken for Sending {
    fn consume<R, F: FnOnce(&mut [u8]) -> R>(self, length: usize, fill: F) -> R {
        let mut frame = vec![0; length];
        let result = fill(&mut frame);
        self.0.send(frame).map(|()| result).unwrap()
    }
}

impl Device for Port {
    type RxToken<'a> = Received;
    type TxToken<'a> = Sending;

    fn receive(&mut self, _: Instant) -> Option<(Received, Sending)> {
        Some((Received(self.input.try_recv().ok()?), Sending(self.output.clone())))
    }

    fn transmit(&mut self, _: Instant) -> Option<Sending> {
        Some(Sending(self.output.clone()))
    }

    fn capabilities(&self) -> DeviceCapabilities {
        let mut capabilities = DeviceCapabilities::default();
        capabilities.max_transmission_unit = 1514;
        capabilities
    }
}

impl Controller for Port {
    const RECEIVE_SLOTS: usize = 256;

    fn attend(&mut self, _: Duration) {}

    fn patience(&self, _: Duration) -> Duration {
        STEP
    }

    fn has_frame(&self) -> bool {
        false
    }

    fn can_transmit(&self) -> bool {
        true
    }
}

#[derive(Clone, Default)]
struct Time(Rc<Cell<Duration>>);

impl Clock for Time {
    fn now(&self, _: Counts) -> Duration {
        self.0.get()
    }

    fn sleep(&self, _: Duration) {}
}

struct Echo;

impl Handler for Echo {
    /// The body, and whether it is whole.
    type Exchange = (Vec<u8>, bool);

    fn largest_body(&self) -> u64 {
        1 << 20
    }

    fn counts(&self) -> Counts {
        Counts::ZERO
    }

    fn begin(&mut self, _: &Request<'_>, _: IpAddr, _: &Rc<dyn Clock>) -> Result<Self::Exchange, Refusal> {
        Ok(Default::default())
    }

    fn account(&self, _: &Self::Exchange) -> Option<Rc<Account>> {
        None
    }

    fn feed(&mut self, (body, is_whole): &mut Self::Exchange, bytes: &[u8], is_last: bool) -> Result<(), Refusal> {
        body.extend(bytes);
        *is_whole = is_last;
        Ok(())
    }

    fn ask_for_turn(&self) {}

    fn readiness(&self, &(_, is_whole): &Self::Exchange) -> Readiness {
        if is_whole { Readiness::Due } else { Readiness::Waiting }
    }

    fn run(&mut self, (body, _): &mut Self::Exchange) -> Result<Progress, Refusal> {
        Ok(Progress::Done(Reply::other(Status::OK, "text/plain", std::mem::take(body))))
    }

    fn note(&mut self, _: Event<'_>) {}
}

fn address(host: u8) -> Ipv4Addr {
    Ipv4Addr::new(192, 0, 2, host)
}

struct Host {
    port: Port,
    interface: Interface,
    sockets: SocketSet<'static>,
    socket: SocketHandle,
    sent: usize,
    reply: Vec<u8>,
}

impl Host {
    fn new(number: u8, mut port: Port) -> Host {
        let config = Config::new(EthernetAddress([2, 0, 0, 0, 0, number]).into());
        let (mut interface, mut sockets) = (Interface::new(config, &mut port, Instant::ZERO), SocketSet::new(vec![]));
        interface.update_ip_addrs(|all| all.push(IpCidr::new(address(number).into(), 24)).unwrap());
        let mut socket = Socket::new(SocketBuffer::new(vec![0; 64 << 10]), SocketBuffer::new(vec![0; 64 << 10]));
        socket.set_ack_delay(None);
        socket.connect(interface.context(), (address(APPLIANCE), 443), 50_000).unwrap();
        Host { port, interface, socket: sockets.add(socket), sockets, sent: 0, reply: Vec::new() }
    }

    /// Says whether the connection has ended.
    fn step(&mut self, now: Duration, request: &[u8]) -> bool {
        let socket = self.sockets.get_mut::<Socket>(self.socket);
        self.sent += socket.send_slice(&request[self.sent..]).unwrap_or(0);
        while socket.can_recv() {
            socket.recv(|bytes| (bytes.len(), self.reply.extend_from_slice(bytes))).unwrap();
        }
        if socket.may_send() && !socket.may_recv() {
            socket.close();
        }
        let has_ended = !socket.is_open();
        self.interface.poll(Instant::from_micros(now.as_micros() as i64), &mut self.port, &mut self.sockets);
        has_ended
    }
}

pub struct Subnet {
    hosts: Vec<Host>,
    tcp: Tcp<Port>,
    /// Each port's, by the last byte of its address.
    inputs: Vec<Sender<Vec<u8>>>,
    frames: Receiver<Vec<u8>>,
    loss: f64,
    random: ChaCha8Rng,
}

impl Subnet {
    pub fn new(hosts: u8, loss: f64, seed: u64) -> Subnet {
        let (output, frames) = channel();
        let ends =
            (0..=APPLIANCE).map(|_| channel()).map(|(into, input)| (into, Port { input, output: output.clone() }));
        let (inputs, mut ports): (Vec<_>, VecDeque<_>) = ends.unzip();
        let own = StaticAddress { address: address(APPLIANCE), prefix_bits: 24, gateway: None };
        let (port, mac) = (ports.pop_back().unwrap(), [2, 0, 0, 0, 0, APPLIANCE]);
        let tcp = Tcp::new(port, mac, Some(own), &Random::new(b""), Duration::ZERO);
        let hosts = (0..=hosts).zip(ports).skip(1).map(|(number, port)| Host::new(number, port)).collect();
        Subnet { hosts, tcp, inputs, frames, loss, random: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// Each host sends a body of this size at once. Returns the time until all have had it back.
    pub fn serve(mut self, bytes: usize) -> Duration {
        let (time, body) = (Time::default(), Vec::from_iter((0..bytes).map(|_| self.random.r#gen::<u8>())));
        let head = format!("POST / HTTP/1.1\r\nHost: test\r\nConnection: close\r\nContent-Length: {bytes}\r\n\r\n");
        let (request, mut server) =
            ([head.as_bytes(), &body].concat(), Server::new(Echo, time.clone(), Hooks::default()));
        while !self.hosts.is_empty() && time.0.get() < Duration::from_secs(60) {
            let now = time.0.get();
            for host in self.hosts.extract_if(.., |host| host.step(now, &request)) {
                assert!(host.reply.starts_with(b"HTTP/1.1 200") && host.reply.ends_with(&body), "at {now:?}");
            }
            self.tcp.receive_frames(now);
            while server.poll(&mut self.tcp).is_zero() {}
            self.tcp.send_frames(now);
            for frame in self.frames.try_iter().filter(|_| !self.random.gen_bool(self.loss)) {
                // Only ARP is broadcast, and it ends in the address that it asks for.
                let host = if frame[0] == 0xff { frame[41] } else { frame[5] };
                _ = self.inputs[usize::from(host)].send(frame);
            }
            time.0.set(now + STEP);
        }
        time.0.get()
    }
}
