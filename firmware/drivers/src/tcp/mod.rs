//! TCP over Ethernet, as the server's [`Network`].
//!
//! smoltcp has no backlog: each socket takes one connection. So there is a pool, and every socket
//! that is not in use listens.

mod address;

use alloc::vec;
use core::net::IpAddr;
use core::time::Duration;

use address::{Addressing, PORT};
use scotopic_http::{Closed, MAX_SOCKETS, Network, STALL_TIMEOUT};
use scotopic_store::{Random, StaticAddress};
use smoltcp::iface::{Config, Interface, PollIngressSingleResult, PollResult, SocketHandle, SocketSet};
use smoltcp::socket::tcp::{Socket, SocketBuffer, State};
use smoltcp::time::Instant;
use smoltcp::wire::EthernetAddress;

use crate::gem::{self, Chip, Gem};

/// Those beyond the server's hold connections that are opening or closing.
const SOCKETS: usize = 2 * MAX_SOCKETS;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Listening,
    /// A handshake has begun, and must end by this time.
    Opening(Duration),
    Serving,
    /// The server has let go, and the connection must end by this time.
    Closing(Duration),
}

pub struct Tcp<C> {
    gem: Gem<C>,
    interface: Interface,
    addressing: Addressing,
    sockets: SocketSet<'static>,
    pool: heapless::Vec<(SocketHandle, Use), SOCKETS>,
    now: Duration,
}

fn instant(time: Duration) -> Instant {
    Instant::from_micros(time.as_micros() as i64)
}

fn listen(socket: &mut Socket) {
    socket.listen(PORT).expect("the socket is closed and the port is not zero");
}

fn listener() -> Socket<'static> {
    let buffer = || SocketBuffer::new(vec![0; BUFFER_BYTES]);
    let mut socket = Socket::new(buffer(), buffer());
    listen(&mut socket);
    socket.set_nagle_enabled(false);
    socket.set_ack_delay(None);
    socket
}

impl<C: Chip> Tcp<C> {
    /// # Safety
    ///
    /// Call it only once: it takes the Ethernet controller.
    pub unsafe fn new(chip: C, mac: [u8; 6], address: Option<StaticAddress>, random: &Random, now: Duration) -> Self {
        let mac = EthernetAddress(mac);
        // SAFETY: The caller's promise carries over.
        let mut gem = unsafe { Gem::new(chip, mac) };
        let mut config = Config::new(mac.into());
        config.random_seed = u64::from_le_bytes(random.array());
        let (mut interface, mut sockets) = (Interface::new(config, &mut gem, instant(now)), SocketSet::new(vec![]));
        let pool = (0..SOCKETS).map(|_| (sockets.add(listener()), Use::Listening)).collect();
        let addressing = Addressing::new(address, &mut interface, &mut sockets);
        Self { gem, interface, addressing, pool, sockets, now }
    }

    /// Takes at most a ring of frames, so that a flood cannot starve the server.
    pub fn receive_frames(&mut self, now: Duration) {
        self.now = now;
        self.gem.attend(now);
        for _ in 0..gem::RECEIVE_SLOTS {
            let result = self.interface.poll_ingress_single(instant(now), &mut self.gem, &mut self.sockets);
            if result == PollIngressSingleResult::None {
                break;
            }
        }
    }

    /// Sends what is due. Returns how long TCP can sleep if the controller does not interrupt.
    pub fn send_frames(&mut self, now: Duration) -> Duration {
        while self.interface.poll_egress(instant(now), &mut self.gem, &mut self.sockets) != PollResult::None {}
        self.addressing.poll(&mut self.interface, &mut self.sockets);
        let next_expiry = self.recycle(now).min(self.gem.patience(now));
        if !self.gem.can_transmit() {
            return next_expiry;
        }
        match self.interface.poll_delay(instant(now), &self.sockets) {
            _ if self.gem.has_frame() => Duration::ZERO,
            Some(delay) => next_expiry.min(delay.into()),
            None => next_expiry,
        }
    }

    /// Returns finished and overdue sockets to listening, and says when the next is due. It skips
    /// TIME-WAIT, in which a run of short connections would use up the pool.
    fn recycle(&mut self, now: Duration) -> Duration {
        let mut next_expiry = Duration::MAX;
        for (handle, usage) in &mut self.pool {
            let socket = self.sockets.get_mut::<Socket>(*handle);
            *usage = match (*usage, socket.state()) {
                (Use::Serving, _) => continue,
                (_, State::Listen) => Use::Listening,
                (_, State::Closed | State::TimeWait) => {
                    listen(socket);
                    Use::Listening
                }
                (Use::Listening, _) => Use::Opening(now + STALL_TIMEOUT),
                (other, _) => other,
            };
            if let Use::Opening(deadline) | Use::Closing(deadline) = *usage {
                next_expiry = next_expiry.min(deadline.saturating_sub(now));
                if deadline <= now {
                    socket.abort();
                }
            }
        }
        next_expiry
    }

    fn socket(&mut self, index: usize) -> &mut Socket<'static> {
        self.sockets.get_mut(self.pool[index].0)
    }
}

impl<C: Chip> Network for Tcp<C> {
    /// A place in the pool.
    type Socket = usize;

    fn accept(&mut self) -> Option<(usize, IpAddr)> {
        let index = self.pool.iter().position(|&(handle, usage)| {
            matches!(usage, Use::Listening | Use::Opening(_)) && self.sockets.get::<Socket>(handle).may_send()
        })?;
        let peer = self.socket(index).remote_endpoint()?.addr.into();
        self.pool[index].1 = Use::Serving;
        Some((index, peer))
    }

    fn receive(&mut self, index: &mut usize, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let received = self.socket(*index).recv(|bytes| {
            let used = if bytes.is_empty() { 0 } else { take(bytes) };
            (used, used)
        });
        received.map_err(|_| Closed)
    }

    fn send(&mut self, index: &mut usize, bytes: &[u8]) -> Result<usize, Closed> {
        self.socket(*index).send_slice(bytes).map_err(|_| Closed)
    }

    fn shut_down(&mut self, index: &mut usize) {
        self.socket(*index).close();
    }

    fn release(&mut self, index: usize) {
        self.socket(index).close();
        self.pool[index].1 = Use::Closing(self.now + STALL_TIMEOUT);
    }
}
