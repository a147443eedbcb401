//! One client's requests, from bytes to bytes.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::mem;
use core::net::SocketAddr;
use core::time::Duration;

use scotopic_protocol::Counts;

use super::pieces::{Next, Partial};
use super::{
    Account, Closed, Cost, Event, Handler, Hold, IDLE_TIMEOUT, MIN_BYTES_PER_SECOND, Network, Previous, Progress,
    Readiness, Refusal, Reply, Request, STALL_TIMEOUT, Status,
};
use crate::Share;
use crate::chunks::Chunks;
use crate::shared::Shared;

const CONTINUE: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\n";

enum Framing {
    Length(u64),
    Chunked(Chunks),
}

enum State<E> {
    Head,
    Body {
        exchange: E,
        framing: Framing,
        received: u64,
    },
    /// The whole request has come.
    Running(E),
    /// The last reply is going out.
    Closing,
    /// Drops input until the client closes. Closing on unread input would reset the connection,
    /// and the client might never see why it was refused.
    Draining {
        allowance: u64,
    },
}

pub struct Connection<E> {
    state: State<E>,
    peer: SocketAddr,
    partial: Partial,
    /// That of the last credential that it showed.
    pub account: Rc<Account>,
    /// Its request's share, until the reply has gone.
    place: Option<Share>,
    /// Lets it stay open after that.
    seat: Option<Share>,
    opened: Duration,
    /// As a stranger, such as for a key exchange. A request counts as many.
    pub costly_steps: u8,
    /// A head and a body. No input is read until both have gone.
    output: [Vec<u8>; 2],
    output_memory: Option<Share>,
    /// How much of the first has gone.
    sent: usize,
    hold: Option<Hold>,
    keep_alive: bool,
    head_only: bool,
    /// On the present request.
    spent: Counts,
    /// On the one before, if that is no secret.
    previous: Option<Counts>,
    /// The work outside requests when the connection opened or last had a reply.
    outside: Counts,
    pub deadline: Duration,
    last_heard: Duration,
    /// What the network [withheld](Network::withheld) then.
    withheld: usize,
}

impl<E> Connection<E> {
    pub fn new<H: Handler>(shared: &Shared<H>, peer: SocketAddr) -> Self {
        Self {
            state: State::Head,
            peer,
            partial: Partial::default(),
            account: shared.turns.strangers.clone(),
            place: None,
            seat: None,
            opened: shared.now,
            costly_steps: 0,
            output: Default::default(),
            output_memory: None,
            sent: 0,
            hold: None,
            keep_alive: true,
            head_only: false,
            spent: Counts::ZERO,
            previous: None,
            outside: shared.outside_requests(shared.handler.counts()),
            deadline: shared.now + IDLE_TIMEOUT,
            last_heard: shared.listened,
            withheld: 0,
        }
    }

    /// Moves some bytes, and says whether there were any. Fails when the connection is over.
    pub fn step<H: Handler<Exchange = E>, N: Network>(
        &mut self,
        shared: &mut Shared<H>,
        network: &mut N,
        socket: &mut N::Socket,
    ) -> Result<bool, Closed> {
        let mut moved = false;
        if self.is_running() {
            // This ends a long request if its client has gone. One that has only closed its side gets a short one's reply.
            if self.readiness(&shared.handler) == Readiness::Paused {
                network.receive(socket, |_| 0)?;
            }
        } else if !self.has_output() {
            let gather = |bytes: &[u8]| {
                moved = true;
                self.gather(shared, bytes)
            };
            match network.receive(socket, gather) {
                Ok(0) => {}
                Ok(bytes) => self.credit(shared, bytes),
                Err(Closed) => self.cut_short(shared, Status::BAD_REQUEST, "truncated_request", "ended")?,
            }
            if mem::replace(&mut self.withheld, network.withheld(socket)) != self.withheld {
                self.last_heard = shared.listened;
            }
        }
        Ok(self.send(shared, network, socket)? | moved)
    }

    pub fn readiness(&self, handler: &impl Handler<Exchange = E>) -> Readiness {
        match &self.state {
            State::Body { exchange, .. } | State::Running(exchange) => handler.readiness(exchange),
            _ => Readiness::Waiting,
        }
    }

    /// Gives its request a turn, and starts to send a reply.
    pub fn run<H: Handler<Exchange = E>, N: Network>(
        &mut self,
        shared: &mut Shared<H>,
        network: &mut N,
        socket: &mut N::Socket,
    ) -> Result<(), Closed> {
        self.take(shared, None);
        self.send(shared, network, socket).map(drop)
    }

    fn send<H: Handler<Exchange = E>, N: Network>(
        &mut self,
        shared: &mut Shared<H>,
        network: &mut N,
        socket: &mut N::Socket,
    ) -> Result<bool, Closed> {
        let mut moved = false;
        if let Some(hold) = self.hold.take() {
            let start = shared.handler.counts();
            hold.wait(&mut shared.handler, &*shared.clock);
            shared.served = shared.served + (shared.handler.counts() - start);
        }
        while self.has_output() {
            let bytes = network.send(socket, &self.output[0][self.sent..])?;
            if bytes == 0 {
                break;
            }
            self.sent += bytes;
            if self.sent == self.output[0].len() {
                (self.output[0], self.sent) = (mem::take(&mut self.output[1]), 0);
            }
            self.credit(shared, bytes);
            moved = true;
        }
        if !self.has_output() {
            self.output_memory = None;
            self.place.take_if(|_| !matches!(self.state, State::Body { .. } | State::Running(_)));
        }
        match self.state {
            State::Running(_) => {}
            State::Closing if !self.has_output() => {
                network.shut_down(socket);
                self.state = State::Draining { allowance: shared.handler.largest_body() };
            }
            State::Draining { allowance: 0 } => return Err(Closed),
            _ if shared.now >= self.deadline => {
                self.cut_short(shared, Status::REQUEST_TIMEOUT, "timeout", "stalled")?;
                moved = true;
            }
            _ => {}
        }
        Ok(moved)
    }

    /// Sends a refusal and closes.
    fn refuse<H: Handler>(&mut self, shared: &mut Shared<H>, refusal: Refusal) {
        (self.keep_alive, self.partial) = (false, Partial::default());
        let start = shared.handler.counts();
        self.answer(shared, Err(refusal), start);
    }

    /// Sends what it can of a refusal at once, unless the connection has had its reply.
    pub fn turn_away<H: Handler<Exchange = E>, N: Network>(
        &mut self,
        shared: &mut Shared<H>,
        network: &mut N,
        socket: &mut N::Socket,
        refusal: Refusal,
    ) {
        if !self.is_ending() && !self.has_output() {
            self.refuse(shared, refusal);
            _ = self.send(shared, network, socket);
        }
    }

    /// When it opened, if it holds no share and nothing runs for it.
    pub fn unseated_since(&self) -> Option<Duration> {
        (self.place.is_none() && self.seat.is_none() && !self.is_running()).then_some(self.opened)
    }

    /// When the last bytes came, of a body that a credential is sending, by [`Shared::listened`].
    pub fn upload_heard_at(&self) -> Option<Duration> {
        (self.place.is_some() && matches!(self.state, State::Body { .. })).then_some(self.last_heard)
    }

    /// Likewise, or of the head of a credential's next request.
    pub fn request_heard_at(&self) -> Option<Duration> {
        let has_begun = matches!(self.state, State::Head) && self.withheld + self.partial.len() > 0;
        (self.seat.is_some() && has_begun).then_some(self.last_heard).or(self.upload_heard_at())
    }

    /// Whether the connection has had its last request.
    fn is_ending(&self) -> bool {
        matches!(self.state, State::Closing | State::Draining { .. })
    }

    pub fn is_running(&self) -> bool {
        matches!(self.state, State::Running(_))
    }

    pub fn has_output(&self) -> bool {
        !self.output[0].is_empty()
    }

    /// Bytes buy time, up to a limit.
    fn credit<H>(&mut self, &Shared { now, listened, .. }: &Shared<H>, bytes: usize) {
        let bought = Duration::from_secs(bytes as u64) / MIN_BYTES_PER_SECOND;
        self.last_heard = listened;
        self.deadline = match &self.state {
            State::Head if self.partial.len() == 0 && !self.has_output() => now + IDLE_TIMEOUT,
            _ => (self.deadline + bought).min(now + STALL_TIMEOUT),
        };
    }

    /// Refuses the request that was arriving, or fails if none was.
    fn cut_short<H: Handler>(
        &mut self,
        shared: &mut Shared<H>,
        status: Status,
        code: &'static str,
        verb: &str,
    ) -> Result<(), Closed> {
        let message = match &self.state {
            _ if self.has_output() => return Err(Closed),
            State::Head if self.partial.len() > 0 => format!("the request {verb} before the end of its headers"),
            State::Body { framing, received, .. } => {
                let whole = if let Framing::Length(length) = framing { format!(" of {length}") } else { "".into() };
                format!("the body is truncated: it {verb} after {}{whole} bytes", received + self.partial.len() as u64)
            }
            _ => return Err(Closed),
        };
        self.refuse(shared, Refusal::new(status, code, message));
        Ok(())
    }

    /// Uses some of `bytes`, and says how many.
    fn gather<H: Handler<Exchange = E>>(&mut self, shared: &mut Shared<H>, bytes: &[u8]) -> usize {
        let mut partial = mem::take(&mut self.partial);
        let gathered = match &mut self.state {
            State::Head => Ok(partial.gather(Next::Head, bytes)),
            State::Body { framing: Framing::Length(length), received, .. } => {
                Ok(partial.gather(Next::Body { remaining: *length - *received }, bytes))
            }
            State::Body { framing: Framing::Chunked(chunks), .. } => partial.gather_chunks(chunks, bytes),
            State::Running(_) => return 0,
            State::Closing => return bytes.len(),
            State::Draining { allowance } => {
                *allowance = allowance.saturating_sub(bytes.len() as u64);
                return bytes.len();
            }
        };
        let used = gathered.as_ref().map_or(bytes.len(), |&(used, _)| used);
        match gathered {
            Ok((_, Some(piece))) => self.take(shared, Some(piece)),
            Ok((_, None)) => self.partial = partial,
            Err(refusal) => self.refuse(shared, refusal),
        }
        used
    }

    /// Handles a piece, or without one gives the request a turn, and charges it for the work. It stays out of line so
    /// that a trace of the processor shows where that work starts and ends.
    #[inline(never)]
    fn take<H: Handler<Exchange = E>>(&mut self, shared: &mut Shared<H>, piece: Option<&[u8]>) {
        let start = shared.handler.counts();
        let outcome = match piece {
            Some(piece) => self.read(shared, piece).err().map(Err),
            None => self.advance(shared).transpose(),
        };
        if let Some(outcome) = outcome {
            return self.answer(shared, outcome, start);
        }
        let work = shared.handler.counts() - start;
        (self.spent, shared.served) = (self.spent + work, shared.served + work);
    }

    fn read<H: Handler<Exchange = E>>(&mut self, shared: &mut Shared<H>, piece: &[u8]) -> Result<(), Refusal> {
        // Until a request has been read to its end, a refusal leaves the stream out of step.
        let State::Body { mut exchange, framing, received } = mem::replace(&mut self.state, State::Closing) else {
            return self.read_head(shared, piece);
        };
        let received = received + piece.len() as u64;
        let is_last = match &framing {
            Framing::Length(length) => received == *length,
            Framing::Chunked(chunks) => chunks.have_ended(),
        };
        if is_last {
            self.state = State::Head;
        }
        shared.handler.feed(&mut exchange, piece, is_last)?;
        self.state = if is_last { State::Running(exchange) } else { State::Body { exchange, framing, received } };
        Ok(())
    }

    fn read_head<H: Handler<Exchange = E>>(&mut self, shared: &mut Shared<H>, head: &[u8]) -> Result<(), Refusal> {
        (self.head_only, self.costly_steps) = (false, u8::MAX);
        let Some((mut request, _)) = Request::parse(head)? else { return Ok(()) };
        request.previous = Previous { work: self.previous, span: shared.clock.note_request(self.peer.port()) };
        (self.keep_alive, self.head_only) = (request.keep_alive, request.method == "HEAD");
        let has_body = request.body_bytes != Some(0);
        if !has_body {
            self.state = State::Head;
        }
        let exchange = shared.handler.begin(&request, self.peer.ip(), &shared.clock)?;
        if let Some(account) = shared.handler.account(&exchange) {
            (self.account, self.seat) = (account, None);
            let place = shared.requests.for_holder(&self.account.requests).take(1);
            self.place =
                Some(place.ok_or_else(|| Refusal::busy("this credential has its share of requests under way"))?);
            self.seat = shared.seats.for_holder(&self.account.connections).take(1);
        }
        if request.expects_continue && has_body {
            self.output[0] = CONTINUE.into();
        }
        let framing = request.body_bytes.map_or_else(|| Framing::Chunked(Chunks::default()), Framing::Length);
        self.state = if has_body { State::Body { exchange, framing, received: 0 } } else { State::Running(exchange) };
        Ok(())
    }

    fn advance<H: Handler<Exchange = E>>(&mut self, shared: &mut Shared<H>) -> Result<Option<Reply>, Refusal> {
        let (exchange, afterwards) = match &mut self.state {
            State::Running(exchange) => (exchange, State::Head),
            State::Body { exchange, .. } => (exchange, State::Closing),
            _ => return Ok(None),
        };
        let outcome = match shared.handler.run(exchange) {
            Ok(Progress::Paused(hold)) => {
                (shared.hooks.wipe_stack)();
                self.hold = hold;
                return Ok(None);
            }
            Ok(Progress::Done(reply)) => Ok(Some(reply)),
            Err(refusal) => Err(refusal),
        };
        self.state = afterwards;
        outcome
    }

    /// Queues a reply. The work since `start` has not been charged yet.
    fn answer<H: Handler>(&mut self, shared: &mut Shared<H>, outcome: Result<Reply, Refusal>, start: Counts) {
        let mut reply = outcome.unwrap_or_else(|refusal| {
            (shared.hooks.log)(&refusal);
            shared.handler.note(Event::Refused(&refusal));
            refusal.into()
        });
        (shared.hooks.wipe_stack)();
        (self.hold, self.output_memory) = (reply.hold, reply.memory.take());
        if self.seat.is_none() && Rc::ptr_eq(&self.account, &shared.turns.strangers) && !self.is_ending() {
            self.seat = shared.strangers_seats.take(1);
        }
        if !self.keep_alive || self.seat.is_none() {
            self.state = State::Closing;
        }
        if self.is_ending() {
            self.seat = None;
        }

        let outside = shared.outside_requests(start);
        let network_instructions = (outside - self.outside).firmware_instructions;
        let cost = |origin| Cost { work: self.spent + (shared.handler.counts() - start), network_instructions, origin };
        let mut head = reply.render(cost(None), !self.is_ending());
        if reply.states_cost() {
            head = reply.render(cost(Some(start - self.spent)), !self.is_ending());
        }
        self.previous = (reply.states_cost() || self.hold.is_some()).then(|| cost(None).work);
        self.output = [head, if self.head_only { Vec::new() } else { reply.into_body() }];
        (self.spent, self.outside, self.deadline) = (Counts::ZERO, outside, shared.now + STALL_TIMEOUT);
        shared.served = shared.served + (shared.handler.counts() - start);
    }
}
