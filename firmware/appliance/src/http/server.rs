//! Takes turns among the connections.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::format;
use core::time::Duration;

use scotopic_protocol::Counts;

use super::connection::{Connection, Shared, Step};
use super::{Clock, Handler, IDLE_TIMEOUT, MAX_CONNECTIONS, MAX_SOCKETS, Network, Refusal};

/// When there is no room, a connection that has been silent for this long makes way for a new one.
const EVICTION_AGE: Duration = Duration::from_secs(1);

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

pub struct Server<H: Handler, N: Network> {
    shared: Shared<H>,
    /// In the order of their turns.
    connections: VecDeque<(N::Socket, Connection<H::Exchange>)>,
    last_poll: Duration,
}

impl<H: Handler, N: Network> Server<H, N> {
    pub fn new(handler: H, clock: impl Clock + 'static, hooks: Hooks) -> Self {
        let last_poll = clock.now(handler.counts());
        let shared = Shared { handler, clock: Box::new(clock), hooks, now: Duration::ZERO, served: Counts::ZERO };
        Self { shared, connections: VecDeque::with_capacity(MAX_SOCKETS), last_poll }
    }

    pub fn now(&self) -> Duration {
        self.shared.clock.now(self.shared.handler.counts())
    }

    /// Does what can be done without waiting, but runs at most one request, so that its reply leaves
    /// before the next one starts. Returns how long the caller may sleep if no socket stirs.
    pub fn poll(&mut self, network: &mut N) -> Duration {
        self.shared.now += self.now().saturating_sub(self.last_poll);
        let moved = self.take_turns(network) | self.admit(network);
        self.last_poll = self.now();
        let deadlines = self.connections.iter().map(|(_, connection)| connection.deadline);
        match deadlines.min() {
            _ if moved => Duration::ZERO,
            Some(deadline) => deadline.saturating_sub(self.shared.now),
            None => IDLE_TIMEOUT,
        }
    }

    fn take_turns(&mut self, network: &mut N) -> bool {
        let mut moved = false;
        for _ in 0..self.connections.len() {
            let Some((socket, connection)) = self.connections.front_mut() else { break };
            let step = connection.step(&mut self.shared, network, socket);
            moved |= step != Ok(Step::Waiting);
            match step {
                Ok(_) => self.connections.rotate_left(1),
                Err(_) => self.release(network, 0),
            }
            if step == Ok(Step::Answered) {
                break;
            }
        }
        moved
    }

    fn admit(&mut self, network: &mut N) -> bool {
        let Some(socket) = network.accept() else { return false };
        let mut connection = Connection::new(&self.shared);
        let serving = self.connections.iter().filter(|(_, connection)| !connection.is_ending()).count();
        if serving == MAX_CONNECTIONS && !self.evict(network, false, EVICTION_AGE) {
            let message = format!("all {MAX_CONNECTIONS} connections are in use");
            connection.refuse(&mut self.shared, Refusal::busy(message));
        }
        if self.connections.len() == MAX_SOCKETS {
            self.evict(network, true, Duration::ZERO);
        }
        self.connections.push_back((socket, connection));
        true
    }

    /// Among the connections that are `ending` or not, drops the one that has been silent longest,
    /// if that is `age` or more.
    fn evict(&mut self, network: &mut N, ending: bool, age: Duration) -> bool {
        let candidates = self.connections.iter().map(|(_, connection)| connection).zip(0..);
        let candidates = candidates.filter(|(connection, _)| connection.is_ending() == ending);
        let silences = candidates.map(|(connection, index)| (self.shared.now - connection.last_heard, index));
        let longest = silences.max().filter(|&(silence, _)| silence >= age);
        longest.inspect(|&(_, index)| self.release(network, index)).is_some()
    }

    fn release(&mut self, network: &mut N, index: usize) {
        if let Some((socket, _)) = self.connections.remove(index) {
            network.release(socket);
        }
    }
}
