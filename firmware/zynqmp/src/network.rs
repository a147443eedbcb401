//! TCP over Ethernet, as the server's [`Network`].
//!
//! smoltcp has no backlog: each socket takes one connection. So there is a pool, and every socket
//! that is not in use listens. Bytes are wiped from its buffers once they are read or acknowledged.

use alloc::vec;
use core::net::Ipv4Addr;
use core::time::Duration;

use scotopic_appliance::http::{Closed, MAX_SOCKETS, Network, STALL_TIMEOUT};
use smoltcp::iface::{Config, Interface, PollIngressSingleResult, PollResult, SocketHandle, SocketSet};
use smoltcp::socket::tcp::{Socket, SocketBuffer, State};
use smoltcp::time::Instant;
use smoltcp::wire::{EthernetAddress, IpCidr};

use crate::drivers::gem::{self, Gem};
use crate::drivers::timer::Delay;

// The addresses of QEMU's user network.
pub const ADDRESS: Ipv4Addr = Ipv4Addr::new(10, 0, 2, 15);
const PREFIX_BITS: u8 = 24;
pub const PORT: u16 = 80;
/// Locally administered.
const MAC: EthernetAddress = EthernetAddress([0x02, 0x53, 0x43, 0x4f, 0x00, 0x01]);

/// Those beyond the server's hold connections that are opening or closing.
const SOCKETS: usize = 2 * MAX_SOCKETS;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Listening,
    /// A handshake has begun, and must end by this time.
    Opening(Duration),
    Serving {
        /// Whether the transmit buffer has been used since it was last wiped.
        dirty: bool,
    },
    /// The server has let go, and the connection must end by this time.
    Closing(Duration),
}

pub struct Tcp {
    gem: Gem,
    interface: Interface,
    sockets: SocketSet<'static>,
    pool: heapless::Vec<(SocketHandle, Use), SOCKETS>,
    now: Duration,
}

fn instant(time: Duration) -> Instant {
    Instant::from_micros(time.as_micros() as i64)
}

fn listener() -> Socket<'static> {
    let buffer = || SocketBuffer::new(vec![0; BUFFER_BYTES]);
    let mut socket = Socket::new(buffer(), buffer());
    socket.listen(PORT).expect("the socket is closed and the port is not zero");
    socket.set_nagle_enabled(false);
    socket.set_ack_delay(None);
    socket
}

impl Tcp {
    /// # Safety
    ///
    /// Call it only once: it takes the Ethernet controller.
    pub unsafe fn new(now: Duration) -> Self {
        // SAFETY: The caller's promise carries over.
        let mut gem = unsafe { Gem::new(MAC, &mut Delay) };
        let mut config = Config::new(MAC.into());
        // The chip has no random source, so initial sequence numbers can be guessed.
        config.random_seed = now.as_nanos() as u64;
        let mut interface = Interface::new(config, &mut gem, instant(now));
        interface.update_ip_addrs(|addresses| addresses.extend([IpCidr::new(ADDRESS.into(), PREFIX_BITS)]));
        let mut sockets = SocketSet::new(vec![]);
        let pool = (0..SOCKETS).map(|_| (sockets.add(listener()), Use::Listening));
        Self { gem, interface, pool: pool.collect(), sockets, now }
    }

    /// Takes at most a ring of frames, so that a flood cannot starve the server.
    pub fn receive_frames(&mut self, now: Duration) {
        self.now = now;
        self.gem.acknowledge();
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
        let next_expiry = self.recycle(now);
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
                (Use::Serving { dirty: true }, _) if socket.send_queue() == 0 => {
                    // An empty buffer is offered whole.
                    Use::Serving { dirty: socket.send(|free| (0, free.fill(0))).is_err() }
                }
                (Use::Serving { .. }, _) => continue,
                (_, State::Listen) => Use::Listening,
                (_, State::Closed | State::TimeWait) => {
                    // The allocator wipes the old buffers, with whatever was never read.
                    *socket = listener();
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

impl Network for Tcp {
    /// A place in the pool.
    type Socket = usize;

    fn accept(&mut self) -> Option<usize> {
        let index = self.pool.iter().position(|&(handle, usage)| {
            matches!(usage, Use::Listening | Use::Opening(_)) && self.sockets.get::<Socket>(handle).may_send()
        })?;
        self.pool[index].1 = Use::Serving { dirty: false };
        Some(index)
    }

    fn receive(&mut self, index: &mut usize, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed> {
        let received = self.socket(*index).recv(|bytes| {
            let used = if bytes.is_empty() { 0 } else { take(bytes) };
            bytes[..used].fill(0);
            (used, used)
        });
        received.map_err(|_| Closed)
    }

    fn send(&mut self, index: &mut usize, bytes: &[u8]) -> Result<usize, Closed> {
        self.pool[*index].1 = Use::Serving { dirty: true };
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
