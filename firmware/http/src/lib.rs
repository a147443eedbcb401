//! An HTTP/1.1 server that does no input or output of its own. It reads and writes through a
//! [`Network`], takes time from a [`Clock`], and gives each request to a [`Handler`].
//!
//! Bodies arrive side by side, and long requests run in slices, so no client holds up another for
//! long. Each credential has a share of the connections and of the time. TLS is a `Network` that wraps another.

#![no_std]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used))]

extern crate alloc;

mod budget;
mod chunks;
mod connection;
mod hold;
mod parameters;
mod pieces;
mod refusal;
mod reply;
mod request;
mod server;
mod shared;
#[cfg(test)]
mod tests;
pub mod tls;
mod turns;

use alloc::rc::Rc;
use core::net::{IpAddr, SocketAddr};
use core::ops::Range;
use core::time::Duration;

pub use budget::{Budget, Share, Tally};
pub use hold::Hold;
pub use parameters::Parameters;
pub use refusal::{Refusal, Status};
pub use reply::{Cost, JSON, Reply, json};
pub use request::{Previous, Request};
use scotopic_protocol::{Chip, Counts};
pub use server::Server;
pub use turns::Account;

/// Requests with a credential that are served at once, and likewise their connections that stay open for another.
pub const MAX_CONNECTIONS: usize = 64;
/// Connections that stay open without ever having shown a credential.
pub const MAX_STRANGERS: usize = 8;
/// Sockets that a server holds at most. Beyond all those, some are always left for newcomers.
pub const MAX_SOCKETS: usize = 2 * MAX_CONNECTIONS + MAX_STRANGERS + 24;
/// Bytes in a request line and its headers.
pub const MAX_HEAD_BYTES: usize = 16 << 10;
/// Headers in a request.
pub const MAX_HEADERS: usize = 32;
/// How long a client may be silent within a request, or leave a reply unread.
pub const STALL_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a connection may stay open between requests.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
/// A client that moves fewer bytes a second uses up [`STALL_TIMEOUT`] bit by bit.
pub const MIN_BYTES_PER_SECOND: u32 = 1000;

/// The appliance's one source of time.
pub trait Clock {
    /// The time since start-up, by when the appliance has done `work` in all.
    fn now(&self, work: Counts) -> Duration;

    /// Does nothing for up to `time`.
    fn sleep(&self, time: Duration);

    /// Is told of each request from this port. A clock that sees the wire answers when the one before began and ended
    /// for its client, or an empty span if there was none.
    fn note_request(&self, _port: u16) -> Option<Range<Duration>> {
        None
    }
}

/// What a board would spend on the fabric cycles and table probes of `work`. A [`Clock`] over the simulator adds it.
pub fn unseen_time(work: Counts, chip: &Chip) -> Duration {
    let milliseconds = Counts { firmware_instructions: Some(0), ..work }.device_ms_on(chip).unwrap_or_default();
    Duration::from_nanos((milliseconds * 1e6) as u64)
}

/// The other end has closed or reset a socket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closed;

/// Byte streams from clients. No method blocks.
pub trait Network {
    type Socket;

    /// A new connection, and the address that it comes from.
    fn accept(&mut self) -> Option<(Self::Socket, SocketAddr)>;

    /// If bytes have arrived, shows them to `take`, and drops as many as it returns.
    fn receive(&mut self, socket: &mut Self::Socket, take: impl FnOnce(&[u8]) -> usize) -> Result<usize, Closed>;

    /// Bytes that have arrived and cannot be shown yet, such as a part of a TLS record.
    fn withheld(&self, _socket: &Self::Socket) -> usize {
        0
    }

    /// Queues as many of `bytes` as fit.
    fn send(&mut self, socket: &mut Self::Socket, bytes: &[u8]) -> Result<usize, Closed>;

    /// Ends the outgoing stream after what is queued.
    fn shut_down(&mut self, socket: &mut Self::Socket);

    /// Gives the socket up. What is queued still goes out if the client reads it soon.
    fn release(&mut self, socket: Self::Socket);
}

/// What answers requests.
pub trait Handler {
    /// A request whose body is arriving, or that is running. It is dropped if its client goes.
    type Exchange;

    /// The most bytes that any request's body may have.
    fn largest_body(&self) -> u64;

    /// All work since start-up.
    fn counts(&self) -> Counts;

    /// Decides on a request before its body arrives.
    fn begin(&mut self, request: &Request<'_>, peer: IpAddr, clock: &Rc<dyn Clock>) -> Result<Self::Exchange, Refusal>;

    /// That of its credential, if it has one.
    fn account(&self, exchange: &Self::Exchange) -> Option<Rc<Account>>;

    /// Takes the next part of the body.
    fn feed(&mut self, exchange: &mut Self::Exchange, bytes: &[u8], is_last: bool) -> Result<(), Refusal>;

    /// Has a request that is [holding](Readiness::Holding) the cores give them up, rather than wait for its client.
    fn ask_for_turn(&self);

    /// Whether [`run`](Self::run) would get anywhere.
    fn readiness(&self, exchange: &Self::Exchange) -> Readiness;

    /// Runs a request that is ready, for a slice or until it waits. It gives no reply before the body is complete.
    fn run(&mut self, exchange: &mut Self::Exchange) -> Result<Progress, Refusal>;

    fn note(&mut self, event: Event<'_>);
}

/// What a machine does at two points of a request. Both count toward its cost.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub log: fn(&Refusal),
    /// Wipes the stack below the caller, once the handler has returned.
    pub wipe_stack: fn(),
}

impl Default for Hooks {
    fn default() -> Self {
        Self { log: |_| {}, wipe_stack: || {} }
    }
}

/// What claim a request has on the next turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readiness {
    Waiting,
    /// It waits within a slice, so no other can have the cores.
    Holding,
    /// It could start on the part of its body that has come.
    Early,
    /// It has had a slice.
    Paused,
    /// It is new.
    Due,
    /// It is new, and answers at once without the cores.
    Light,
    /// It was holding the cores, and can go on.
    Resuming,
}

/// How a turn of a request ended.
pub enum Progress {
    Done(Reply),
    /// More is to come. With a hold, nothing else runs until it has passed.
    Paused(Option<Hold>),
}

/// What the server tells its handler, for the record.
pub enum Event<'a> {
    /// Held work was not done by its deadline.
    Overran,
    Refused(&'a Refusal),
    /// This many connections are now open.
    Connections(usize),
}
