//! TCP over Ethernet, as the server's [`Network`].
//!
//! smoltcp has no backlog: each socket takes one connection. It also looks at every socket for each frame. So one
//! listens, and a spare one takes its place as soon as a client has found it.

mod address;

use alloc::vec;
use alloc::vec::Vec;
use core::net::SocketAddr;
use core::time::Duration;

use address::{Addressing, PORT};
use scotopic_http::{Closed, MAX_SOCKETS, Network, STALL_TIMEOUT};
use scotopic_protocol::identity::StaticAddress;
use scotopic_store::Random;
use smoltcp::iface::{Config, Interface, PollIngressSingleResult, PollResult, SocketHandle, SocketSet};
use smoltcp::socket::tcp::{CongestionControl, Socket, SocketBuffer, State};
use smoltcp::time::Instant;
use smoltcp::wire::EthernetAddress;

use crate::Controller;

/// Those beyond the server's hold connections that are opening or closing.
const SOCKETS: usize = MAX_SOCKETS + 64;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// A handshake has begun, and must end by this time.
    Opening(Duration),
    Serving,
    /// The server has let go, and the connection must end by this time.
    Closing(Duration),
}

pub struct Tcp<C> {
    controller: C,
    interface: Interface,
    addressing: Addressing,
    sockets: SocketSet<'static>,
    listener: Option<SocketHandle>,
    taken: Vec<(SocketHandle, Use)>,
    spare: Vec<Socket<'static>>,
    now: Duration,
}

fn instant(time: Duration) -> Instant {
    Instant::from_micros(time.as_micros() as i64)
}

fn new_socket() -> Socket<'static> {
    let buffer = || SocketBuffer::new(vec![0; BUFFER_BYTES]);
    let mut socket = Socket::new(buffer(), buffer());
    socket.set_nagle_enabled(false);
    socket.set_ack_delay(None);
    socket
}

fn listen(socket: &mut Socket) {
    // The last client's losses say nothing of the next one's path.
    socket.set_congestion_control(CongestionControl::Reno);
    socket.listen(PORT).expect("the socket is closed and the port is not zero");
}

impl<C: Controller> Tcp<C> {
    pub fn new(
        mut controller: C,
        mac: [u8; 6],
        address: Option<StaticAddress>,
        random: &Random,
        now: Duration,
    ) -> Self {
        let mut config = Config::new(EthernetAddress(mac).into());
        config.random_seed = u64::from_le_bytes(random.array());
        let mut interface = Interface::new(config, &mut controller, instant(now));
        let mut sockets = SocketSet::new(Vec::with_capacity(SOCKETS + 1));
        let addressing = Addressing::new(address, &mut interface, &mut sockets);
        let (taken, spare) = (Vec::with_capacity(SOCKETS), (0..SOCKETS).map(|_| new_socket()).collect());
        Self { controller, interface, addressing, sockets, listener: None, taken, spare, now }
    }

    /// Takes at most a ring of frames, so that a flood cannot starve the server.
    pub fn receive_frames(&mut self, now: Duration) {
        self.now = now;
        self.controller.attend(now);
        self.renew_listener();
        for _ in 0..C::RECEIVE_SLOTS {
            let result = self.interface.poll_ingress_single(instant(now), &mut self.controller, &mut self.sockets);
            if result == PollIngressSingleResult::None {
                break;
            }
            self.renew_listener();
        }
    }

    fn renew_listener(&mut self) {
        // With no socket to spare, a client's first segment is forgotten, and it tries again. smoltcp would reset it.
        if let Some(socket) = self.listener.filter(|_| self.spare.is_empty()).map(|handle| self.socket(handle)) {
            socket.abort();
            return listen(socket);
        }
        let found = self.listener.take_if(|handle| !self.sockets.get::<Socket>(*handle).is_listening());
        self.taken.extend(found.map(|handle| (handle, Use::Opening(self.now + STALL_TIMEOUT))));
        if self.listener.is_none()
            && let Some(mut socket) = self.spare.pop()
        {
            listen(&mut socket);
            self.listener = Some(self.sockets.add(socket));
        }
    }

    /// Sends what is due. Returns how long TCP can sleep if the controller does not interrupt.
    pub fn send_frames(&mut self, now: Duration) -> Duration {
        while self.interface.poll_egress(instant(now), &mut self.controller, &mut self.sockets) != PollResult::None {}
        self.addressing.poll(&mut self.interface, &mut self.sockets);
        let next_expiry = self.recycle(now).min(self.controller.patience(now));
        if !self.controller.can_transmit() {
            return next_expiry;
        }
        match self.interface.poll_delay(instant(now), &self.sockets) {
            _ if self.controller.has_frame() => Duration::ZERO,
            Some(delay) => next_expiry.min(delay.into()),
            None => next_expiry,
        }
    }

    /// Makes finished and overdue sockets spare, and says when the next is due. It skips TIME-WAIT, in which a run
    /// of short connections would use them all up.
    fn recycle(&mut self, now: Duration) -> Duration {
        let mut next_expiry = Duration::MAX;
        self.taken.retain(|&(handle, usage)| {
            let (Use::Opening(deadline) | Use::Closing(deadline)) = usage else { return true };
            let socket = self.sockets.get_mut::<Socket>(handle);
            if matches!(socket.state(), State::Listen | State::Closed | State::TimeWait) {
                socket.abort();
                if let smoltcp::socket::Socket::Tcp(socket) = self.sockets.remove(handle) {
                    self.spare.push(socket);
                }
                return false;
            }
            next_expiry = next_expiry.min(deadline.saturating_sub(now));
            if deadline <= now {
                socket.abort();
            }
            true
        });
        next_expiry
    }

    fn socket(&mut self, handle: SocketHandle) -> &mut Socket<'static> {
        self.sockets.get_mut(handle)
    }
}

impl<C: Controller> Network for Tcp<C> {
    type Socket = SocketHandle;

    fn accept(&mut self) -> Option<(SocketHandle, SocketAddr)> {
        let is_open = |handle| self.sockets.get::<Socket>(handle).may_send();
        let (handle, usage) =
            self.taken.iter_mut().find(|(handle, usage)| matches!(usage, Use::Opening(_)) && is_open(*handle))?;
        let peer = self.sockets.get::<Socket>(*handle).remote_endpoint()?;
        *usage = Use::Serving;
        Some((*handle, SocketAddr::new(peer.addr.into(), peer.port)))
    }

    fn receive(&mut self, handle: &mut SocketHandle, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let received = self.socket(*handle).recv(|bytes| {
            let used = if bytes.is_empty() { 0 } else { take(bytes) };
            (used, used)
        });
        received.map_err(|_| Closed)
    }

    fn send(&mut self, handle: &mut SocketHandle, bytes: &[u8]) -> Result<usize, Closed> {
        self.socket(*handle).send_slice(bytes).map_err(|_| Closed)
    }

    fn shut_down(&mut self, handle: &mut SocketHandle) {
        self.socket(*handle).close();
    }

    fn release(&mut self, handle: SocketHandle) {
        self.socket(handle).close();
        for (_, usage) in self.taken.iter_mut().filter(|(own, _)| *own == handle) {
            *usage = Use::Closing(self.now + STALL_TIMEOUT);
        }
    }
}
