//! Takes turns among the connections.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::rc::Rc;
use core::time::Duration;

use scotopic_protocol::Counts;

use super::connection::{Connection, Shared};
use super::{Clock, Event, Handler, Hooks, IDLE_TIMEOUT, MAX_CONNECTIONS, MAX_SOCKETS, Network, Readiness, Refusal};

/// When there is no room, a connection that has been silent for this long makes way for a new one.
const EVICTION_AGE: Duration = Duration::from_secs(1);
/// The most of one poll's time that counts against waiting clients. It is more than a slice takes.
const LONGEST_POLL: Duration = Duration::from_millis(50);
/// Paused requests go on when nothing else stirs, and in any case after this many polls.
const POLLS_PER_SLICE: u32 = 16;

pub struct Server<H: Handler, N: Network> {
    shared: Shared<H>,
    /// The one that ran longest ago comes first.
    connections: VecDeque<(N::Socket, Connection<H::Exchange>)>,
    last_poll: Duration,
    polls_since_slice: u32,
}

impl<H: Handler, N: Network> Server<H, N> {
    pub fn new(handler: H, clock: impl Clock + 'static, hooks: Hooks) -> Self {
        let last_poll = clock.now(handler.counts());
        let shared = Shared { handler, clock: Rc::new(clock), hooks, now: Duration::ZERO, served: Counts::ZERO };
        Self { shared, connections: VecDeque::with_capacity(MAX_SOCKETS), last_poll, polls_since_slice: 0 }
    }

    pub fn handler(&self) -> &H {
        &self.shared.handler
    }

    pub fn now(&self) -> Duration {
        self.shared.clock.now(self.shared.handler.counts())
    }

    /// Moves bytes on every connection, and gives one request a turn, so that a reply leaves before the next starts.
    /// Returns how long the caller may sleep, if no socket stirs and the cores finish nothing.
    pub fn poll(&mut self, network: &mut N) -> Duration {
        let start = self.now();
        self.shared.now += start.saturating_sub(self.last_poll);
        let moved = self.move_bytes(network) | self.admit(network);
        let next = self.choose(moved);
        next.inspect(|&index| self.run(network, index));
        self.shared.handler.note(Event::Connections(self.connections.len()));
        self.last_poll = self.now();
        self.shared.now += self.last_poll.saturating_sub(start).min(LONGEST_POLL);
        let waiting = self.connections.iter().filter(|(_, connection)| !connection.is_running());
        match waiting.map(|(_, connection)| connection.deadline).min() {
            _ if moved || next.is_some() => Duration::ZERO,
            Some(deadline) => deadline.saturating_sub(self.shared.now),
            None => IDLE_TIMEOUT,
        }
    }

    fn move_bytes(&mut self, network: &mut N) -> bool {
        let (mut moved, mut index) = (false, 0);
        while let Some((socket, connection)) = self.connections.get_mut(index) {
            let step = connection.step(&mut self.shared, network, socket);
            moved |= step != Ok(false);
            match step {
                Err(_) => self.release(network, index),
                Ok(_) => index += 1,
            }
        }
        moved
    }

    /// New requests come before paused ones, but cannot starve them. One starts early only if no other could run.
    fn choose(&mut self, moved: bool) -> Option<usize> {
        let mut first = [None; Readiness::Due as usize + 1];
        for (index, (_, connection)) in self.connections.iter().enumerate() {
            first[connection.readiness(&self.shared.handler) as usize].get_or_insert(index);
        }
        let [_, early, paused, due] = first;
        self.polls_since_slice = self.polls_since_slice.saturating_add(paused.is_some().into());
        match paused {
            None => due.or(early),
            Some(_) if self.polls_since_slice < POLLS_PER_SLICE && (moved || due.is_some()) => due,
            Some(_) => {
                self.polls_since_slice = 0;
                paused
            }
        }
    }

    fn run(&mut self, network: &mut N, index: usize) {
        let Some((mut socket, mut connection)) = self.connections.remove(index) else { return };
        match connection.run(&mut self.shared, network, &mut socket) {
            Ok(()) => self.connections.push_back((socket, connection)),
            Err(_) => network.release(socket),
        }
    }

    fn admit(&mut self, network: &mut N) -> bool {
        let Some((socket, peer)) = network.accept() else { return false };
        let mut connection = Connection::new(&self.shared, peer);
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
