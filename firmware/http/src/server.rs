//! Takes turns among the connections.

use alloc::collections::VecDeque;
use alloc::rc::Rc;
use core::time::Duration;

use super::connection::Connection;
use super::shared::Shared;
use super::{
    Account, Clock, Event, Handler, Hooks, IDLE_TIMEOUT, MAX_SOCKETS, Network, Readiness, Refusal, STALL_TIMEOUT,
};

/// When there is no room, a connection that has held no share for this long makes way for a new one.
const EVICTION_AGE: Duration = Duration::from_secs(1);
/// The most of one poll's time that counts against waiting clients. It is more than a slice takes.
const LONGEST_POLL: Duration = Duration::from_millis(50);
/// Paused requests go on when nothing else stirs, and in any case after this many polls.
const POLLS_PER_SLICE: u32 = 16;
/// A request that was heard so lately keeps its turn. Otherwise it would get one window of TCP for each slice of another.
const PATIENCE: Duration = Duration::from_millis(4);
/// A credential's bodies that are read at once. Each puts a window of TCP in the way of every other frame on the wire.
pub(crate) const STREAMS: usize = 4;
/// Once strangers have had this much of a poll, the rest of them wait for the next.
const STRANGERS_TURN: Duration = Duration::from_micros(200);
/// A slice costs this on top, and any other turn a tenth, so that turns go round on a clock that cannot see the processor.
const SLICE_PRICE: Duration = Duration::from_micros(100);

pub struct Server<H: Handler, N: Network> {
    shared: Shared<H>,
    /// The one that ran longest ago comes first.
    connections: VecDeque<(N::Socket, Connection<H::Exchange>)>,
    last_poll: Duration,
    polls_since_slice: u32,
}

/// The first connection of each readiness.
type Firsts = [Option<usize>; Readiness::Resuming as usize + 1];

impl<H: Handler, N: Network> Server<H, N> {
    pub fn new(handler: H, clock: impl Clock + 'static, hooks: Hooks) -> Self {
        let (last_poll, shared) = (clock.now(handler.counts()), Shared::new(handler, Rc::new(clock), hooks));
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
        self.shared.listened += start.saturating_sub(self.last_poll);
        self.shared.turns.charge(start, Duration::ZERO);
        let moved = self.admit(network) | self.move_bytes(network);
        let next = self.choose(moved);
        let price = next.map_or(Duration::ZERO, |index| self.run(network, index));
        self.shared.handler.note(Event::Connections(self.connections.len()));
        self.last_poll = self.now();
        self.shared.now += self.last_poll.saturating_sub(start).min(LONGEST_POLL);
        self.shared.turns.charge(self.last_poll, price);

        if moved || next.is_some() {
            return Duration::ZERO;
        }
        let waiting = self.connections.iter().filter(|(_, connection)| !connection.is_running());
        let is_pressed = self.shared.turns.is_contested() || self.connections.len() == MAX_SOCKETS;
        let longest = if is_pressed { PATIENCE } else { IDLE_TIMEOUT };
        waiting.map(|(_, connection)| connection.deadline.saturating_sub(self.shared.now)).fold(longest, Duration::min)
    }

    fn move_bytes(&mut self, network: &mut N) -> bool {
        let (mut moved, mut index, mut strangers_have_had) = (false, 0, Duration::ZERO);
        self.connections.iter().for_each(|(_, connection)| connection.account.streams.set(0));
        while let Some((_, connection)) = self.connections.get_mut(index) {
            if let Some(heard) = connection.upload_heard_at().filter(|_| !connection.has_output()) {
                let streams = &connection.account.streams;
                if streams.get() >= STREAMS && connection.readiness(&self.shared.handler) != Readiness::Holding {
                    connection.deadline = self.shared.now + STALL_TIMEOUT;
                    index += 1;
                    continue;
                }
                streams.update(|count| count + usize::from(self.shared.listened < heard + PATIENCE));
            }
            let is_stranger = Rc::ptr_eq(&connection.account, &self.shared.turns.strangers);
            let is_ahead = self.shared.turns.is_ahead(&connection.account);
            // Whoever has waited for a key exchange does not queue again to show a token.
            let may_show_token = is_stranger && connection.costly_steps == 1;
            let must_wait = is_ahead && (is_stranger || !connection.has_output())
                || is_stranger && strangers_have_had > STRANGERS_TURN;
            if must_wait && !may_show_token {
                index += 1;
                continue;
            }
            let start = is_stranger.then(|| self.now()).inspect(|&now| self.shared.turns.charge(now, Duration::ZERO));
            let (socket, connection) = &mut self.connections[index];
            let step = connection.step(&mut self.shared, network, socket);
            if let Some((start, end)) = start.map(|start| (start, self.shared.clock.now(self.shared.handler.counts())))
            {
                self.shared.turns.charge_strangers(end);
                strangers_have_had += end.saturating_sub(start);
                connection.costly_steps = connection.costly_steps.saturating_add((end > start + STRANGERS_TURN).into());
            }
            let ends_turn = is_stranger && !may_show_token && strangers_have_had > STRANGERS_TURN;
            moved |= ends_turn || step != Ok(false);
            if step.is_err() {
                self.release(network, index);
            } else if ends_turn {
                let last = self.connections.remove(index);
                self.connections.extend(last);
            } else {
                index += 1;
            }
        }
        moved
    }

    /// Gives the floor to an account, and picks the request that runs, if any can.
    fn choose(&mut self, moved: bool) -> Option<usize> {
        let [_, holding, .., light, resuming] = self.firsts(None);
        let holder = holding.or(resuming);
        let neediest = self.neediest(holder.is_some());
        let [_, _, early, paused, due, own_light, _] = neediest.as_ref().map_or([None; _], |it| self.firsts(Some(it)));
        self.shared.turns.give_floor(holder.map(|index| self.connections[index].1.account.clone()).or(neediest));
        if let Some(holder) = holder {
            if paused.or(due).is_some() {
                self.shared.handler.ask_for_turn();
            }
            let can_resume = self.connections[holder].1.readiness(&self.shared.handler) == Readiness::Resuming;
            return can_resume.then_some(holder).or(light);
        }

        // New requests come before paused ones, but cannot starve them. One starts early only if no other could run.
        let new = due.into_iter().chain(own_light).min();
        self.polls_since_slice = self.polls_since_slice.saturating_add(paused.is_some().into());
        match paused {
            None => new.or(early),
            Some(_) if self.polls_since_slice < POLLS_PER_SLICE && (moved || new.is_some()) => new,
            Some(_) => {
                self.polls_since_slice = 0;
                paused
            }
        }
    }

    fn firsts(&self, account: Option<&Rc<Account>>) -> Firsts {
        let mut firsts: Firsts = [None; _];
        for (index, (_, connection)) in self.connections.iter().enumerate() {
            if account.is_none_or(|account| Rc::ptr_eq(account, &connection.account)) {
                firsts[connection.readiness(&self.shared.handler) as usize].get_or_insert(index);
            }
        }
        firsts
    }

    /// Of the accounts that have work, the one that has had the least time.
    fn neediest(&self, cores_are_held: bool) -> Option<Rc<Account>> {
        let Shared { handler, turns, listened, .. } = &self.shared;
        let has_work = |connection: &&Connection<_>| match connection.readiness(handler) {
            Readiness::Waiting | Readiness::Holding if !connection.is_running() => {
                connection.request_heard_at().is_some_and(|heard| *listened < heard + PATIENCE)
            }
            Readiness::Light => !cores_are_held,
            _ => true,
        };
        let accounts = self.connections.iter().map(|(_, connection)| connection).filter(has_work).map(|it| &it.account);
        accounts.min_by_key(|account| turns.time_of(account)).cloned()
    }

    /// Returns what the turn costs beside its time.
    fn run(&mut self, network: &mut N, index: usize) -> Duration {
        let Some((mut socket, mut connection)) = self.connections.remove(index) else { return Duration::ZERO };
        let outcome = connection.run(&mut self.shared, network, &mut socket);
        let has_paused = connection.readiness(&self.shared.handler) == Readiness::Paused;
        if has_paused {
            self.shared.turns.forfeit_credit(&connection.account);
        }
        match outcome {
            Ok(()) => self.connections.push_back((socket, connection)),
            Err(_) => network.release(socket),
        }
        if has_paused { SLICE_PRICE } else { SLICE_PRICE / 10 }
    }

    /// While there is no room, new connections wait in the network.
    fn admit(&mut self, network: &mut N) -> bool {
        let mut evicted = None;
        if self.connections.len() == MAX_SOCKETS {
            let ages =
                self.connections.iter().enumerate().filter_map(|(index, (_, it))| Some((it.unseated_since()?, index)));
            let oldest = ages.min().filter(|&(since, _)| since + EVICTION_AGE <= self.shared.now);
            let Some((_, index)) = oldest else { return false };
            evicted = Some(index);
        }
        let Some((socket, peer)) = network.accept() else { return false };
        if let Some((mut socket, mut connection)) = evicted.and_then(|index| self.connections.remove(index)) {
            connection.turn_away(&mut self.shared, network, &mut socket, Refusal::busy("all connections are in use"));
            network.release(socket);
        }
        self.connections.push_back((socket, Connection::new(&self.shared, peer)));
        true
    }

    fn release(&mut self, network: &mut N, index: usize) {
        if let Some((socket, _)) = self.connections.remove(index) {
            network.release(socket);
        }
    }
}
