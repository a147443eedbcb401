//! A request from its head to its reply: who sent it, its body, and the slices of its handler.

use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::mem;
use core::net::IpAddr;
use core::task::{Context, Poll, Waker};
use core::time::Duration;

use scotopic_compute::{Accelerator, Access, Body, Bytes, Call, Cores, Pending, Route};
use scotopic_http::{
    Account, Budget, Clock, Event, Handler, Hold, Parameters, Progress, Readiness, Refusal, Reply, Request, Share,
};
use scotopic_protocol::Counts;
use scotopic_protocol::admin::Role;
use scotopic_protocol::api::INLINE_KEY;

use crate::body::Gathered;
use crate::schemes::SCHEMES;
use crate::session::Session;
use crate::state::{Phase, State};
use crate::{Booted, access, routes};

pub struct Service {
    accelerator: Accelerator,
    state: Rc<RefCell<State>>,
}

/// A request whose body is arriving, or that is running.
pub struct Exchange {
    route: &'static Route,
    parameters: Parameters,
    body: Gathered,
    session: Rc<Session>,
    cores: Cores,
    /// At which the request was last found to be allowed.
    revision: u64,
    /// Its credential's part of the memory for requests.
    memory: Budget,
    handler: Option<Pending<Reply>>,
    /// Once it has had a slice.
    running: Option<Share>,
}

impl Exchange {
    /// Starts it, if it has not started.
    fn handler(&mut self) -> &mut Pending<Reply> {
        let Exchange { route, parameters, session, cores, handler, body: Gathered { inflow, length, .. }, .. } = self;
        handler.get_or_insert_with(|| {
            let body = if route.body == Body::Arriving { Bytes::from(Vec::new()) } else { inflow.take() };
            let (cores, parameters, inflow) = (cores.clone(), parameters.clone(), inflow.clone());
            routes::start(
                route,
                Call { appliance: session.clone(), cores, parameters, body, inflow, body_bytes: *length },
            )
        })
    }

    /// Keeps an outcome until the body is whole.
    fn postpone(&mut self, outcome: Result<Reply, Refusal>) {
        self.handler = Some(scotopic_compute::pending(async { outcome }));
        self.session.has_whole_body.set(true);
    }

    /// Another request may hold the cores, so the handler must not use them.
    fn poll_aside(&mut self) -> Poll<Result<Reply, Refusal>> {
        self.handler().as_mut().poll(&mut Context::from_waker(Waker::noop()))
    }

    /// Gives a streaming handler what has come.
    fn stream(&mut self) -> Result<(), Refusal> {
        if let Poll::Ready(reply) = self.poll_aside()? {
            self.postpone(Ok(reply));
        }
        Ok(())
    }
}

impl Service {
    /// Starts the schemes with the firmware's packs of microcode. The appliance is then locked, or failed if a scheme
    /// does not pass its self-test. `heap_bytes` tells the metrics how much memory is in use, on a machine that knows.
    pub fn new(accelerator: Accelerator, packs: &[&[u8]], booted: Booted, heap_bytes: Option<fn() -> usize>) -> Self {
        let started = SCHEMES.iter().try_for_each(|scheme| (scheme.start)(&accelerator, packs));
        let state = Rc::new(State::new(booted, accelerator.geometry().chip, heap_bytes).into());
        let service = Service { accelerator, state };
        service.fail_unless(started.and_then(|()| service.self_test()));
        service
    }

    /// Why the appliance has failed, if it has.
    pub fn failure(&self) -> Option<String> {
        if let Phase::Failed(cause) = &self.state.borrow().phase { Some(cause.clone()) } else { None }
    }

    /// When the machine is to restart, by the server's clock.
    pub fn restarts_at(&self) -> Option<Duration> {
        self.state.borrow().restarts_at
    }

    fn cores(&self, memory: Budget, clock: Option<Rc<dyn Clock>>) -> Cores {
        Cores::new(self.accelerator.clone(), self.state.borrow().store.random().clone(), memory, clock)
    }

    fn self_test(&self) -> Result<(), Refusal> {
        let cores = self.cores(Budget::new(0), None);
        cores.block_on(async { SCHEMES.iter().try_for_each(|scheme| (scheme.self_test)(&cores)) })
    }

    fn fail_unless(&self, outcome: Result<(), Refusal>) {
        if let Err(refusal) = outcome {
            self.state.borrow_mut().enter(Phase::Failed(refusal.message));
        }
    }

    /// Gives the handler a turn. It fails the appliance on a refusal which shows that the card or the fabric cannot be trusted.
    fn advance(&self, exchange: &mut Exchange) -> Result<(Poll<Reply>, Option<Hold>), Refusal> {
        let outcome = exchange.cores.clone().advance(exchange.handler().as_mut());
        let outcome = outcome.and_then(|(poll, hold)| Ok((poll?, hold)));
        outcome.inspect_err(|refusal| match refusal.code {
            "card_fault" | "noise_fault" => self.fail_unless(Err(refusal.clone())),
            "fabric_fault" => self.fail_unless(self.self_test()),
            _ => {}
        })
    }

    /// A revocation, a lock or a deletion also stops the requests that are under way.
    fn check_still_allowed(&self, exchange: &mut Exchange) -> Result<(), Refusal> {
        let Exchange { route, parameters, session, revision, .. } = exchange;
        if mem::replace(revision, self.state.borrow().revision) == *revision {
            return Ok(());
        }
        let renewed = session.credential.take().map(|held| access::renew(&self.state.borrow(), &held)).transpose()?;
        access::authorize(&self.state.borrow(), renewed.as_deref(), route, parameters)?;
        session.credential.replace(renewed);
        session.check_uses()
    }
}

impl Handler for Service {
    type Exchange = Exchange;

    fn largest_body(&self) -> u64 {
        routes::largest_body() as u64
    }

    #[inline]
    fn counts(&self) -> Counts {
        self.accelerator.counts()
    }

    fn begin(&mut self, request: &Request<'_>, peer: IpAddr, clock: &Rc<dyn Clock>) -> Result<Exchange, Refusal> {
        let session = Rc::new(Session::new(
            self.state.clone(),
            self.accelerator.clone(),
            clock.clone(),
            peer,
            request.previous.clone(),
        ));
        let found = routes::find(request);
        let mut state = session.state();
        state.counters.requests += 1;
        // A stranger does not even learn which routes there are.
        let credential = match found {
            Ok((Route { access: Access::Anyone | Access::WhileLocked, .. }, _)) => None,
            _ => Some(access::authenticate(&mut state, request.authorization, peer, || session.now())?),
        };
        let (route, parameters) = found?;
        access::authorize(&state, credential.as_deref(), route, &parameters)?;
        let memory = match &credential {
            Some(credential) => state.request_memory.for_holder(&credential.account.memory),
            None => state.request_memory.clone(),
        };
        session.credential.replace(credential);
        let revision = state.revision;
        drop(state);

        let is_secret = route.body == Body::Secret || access::key_names(&parameters).any(|name| name == INLINE_KEY);
        let body = Gathered::new(route, request.body_bytes, is_secret, memory.clone())?;
        let (cores, handler, running) = (self.cores(memory.clone(), Some(clock.clone())), None, None);
        let mut exchange = Exchange { route, parameters, body, session, cores, revision, memory, handler, running };
        if route.body == Body::Streamed {
            exchange.stream()?;
        }
        Ok(exchange)
    }

    fn account(&self, exchange: &Exchange) -> Option<Rc<Account>> {
        exchange.session.credential.borrow().as_ref().map(|credential| credential.account.clone())
    }

    fn feed(&mut self, exchange: &mut Exchange, bytes: &[u8], is_last: bool) -> Result<(), Refusal> {
        self.check_still_allowed(exchange)?;
        if exchange.route.body == Body::Streamed && !exchange.session.has_whole_body.get() {
            exchange.session.piece.borrow_mut().extend_from_slice(bytes);
            exchange.stream()?;
        }
        exchange.body.append(bytes, is_last)
    }

    fn ask_for_turn(&self) {
        self.accelerator.ask_for_turn();
    }

    fn readiness(&self, Exchange { route, body, cores, handler, running, .. }: &Exchange) -> Readiness {
        if cores.holds_fabric() {
            if self.accelerator.holder_is_ready() { Readiness::Resuming } else { Readiness::Holding }
        } else if !body.is_whole {
            let may_start = route.body == Body::Arriving && handler.is_none() && body.inflow.received() > 0;
            if may_start { Readiness::Early } else { Readiness::Waiting }
        } else if route.is_light {
            Readiness::Light
        } else if running.is_some() {
            Readiness::Paused
        } else {
            Readiness::Due
        }
    }

    // Out of line, so that all of its stack lies below the frame that wipes it.
    #[inline(never)]
    fn run(&mut self, exchange: &mut Exchange) -> Result<Progress, Refusal> {
        self.check_still_allowed(exchange)?;
        if exchange.route.is_light {
            return Ok(if let Poll::Ready(reply) = exchange.poll_aside()? {
                Progress::Done(reply)
            } else {
                Progress::Paused(None)
            });
        } else if !exchange.body.is_whole {
            match self.advance(exchange) {
                Ok((Poll::Pending, _)) => {}
                Ok((Poll::Ready(reply), _)) => exchange.postpone(Ok(reply)),
                Err(refusal) => exchange.postpone(Err(refusal)),
            }
            return Ok(Progress::Paused(None));
        }
        exchange.session.has_whole_body.set(true);
        let (poll, hold) = self.advance(exchange)?;
        let reply = match poll {
            Poll::Ready(reply)
                if matches!(exchange.route.access, Access::WhileLocked | Access::Role(Role::Administrator)) =>
            {
                reply.marked(self.state.borrow().store.mark()).charged_to(&exchange.memory)
            }
            Poll::Ready(reply) => reply.charged_to(&exchange.memory),
            Poll::Pending if exchange.cores.holds_fabric() => return Ok(Progress::Paused(None)),
            Poll::Pending => {
                exchange.running = self.state.borrow().running.take(1);
                return Ok(Progress::Paused(hold));
            }
        };
        match hold {
            // Constant-time work has been done, so even its refusal waits.
            Some(hold) => Ok(Progress::Done(reply.unwrap_or_else(Reply::from).held(hold))),
            None => reply.map(Progress::Done),
        }
    }

    fn note(&mut self, event: Event<'_>) {
        let counters = &mut self.state.borrow_mut().counters;
        match event {
            Event::Overran => counters.overruns += 1,
            Event::Refused(refusal) => *counters.refusals.entry(refusal.code).or_default() += 1,
            Event::Connections(open) => counters.connections = open,
        }
    }
}
