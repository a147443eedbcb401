//! A request from its head to its reply: who sent it, its body, and the slices of its handler.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::mem;
use core::net::IpAddr;
use core::task::{Context, Poll, Waker};

use scotopic_compute::{Accelerator, Access, Body, Bytes, Call, Cores, Inflow, Pending, Route};
use scotopic_http::{Clock, Event, Handler, Hold, Parameters, Progress, Readiness, Refusal, Reply, Request, Status};
use scotopic_protocol::Counts;
use scotopic_protocol::api::INLINE_KEY;
use scotopic_store::Store;

use crate::limits::{MAX_JSON_BYTES, MAX_LONG_REQUESTS};
use crate::schemes::SCHEMES;
use crate::session::Session;
use crate::state::{Phase, State};
use crate::{access, routes};

pub struct Service {
    accelerator: Accelerator,
    state: Rc<RefCell<State>>,
}

/// A request whose body is arriving, or that is running.
pub struct Exchange {
    route: &'static Route,
    parameters: Parameters,
    body_bytes: u64,
    session: Rc<Session>,
    cores: Cores,
    /// At which the request was last found to be allowed.
    revision: u64,
    /// Bytes of the body that are still to come.
    missing: u64,
    /// All of it that is not streamed.
    inflow: Rc<Inflow>,
    handler: Option<Pending<Reply>>,
    has_had_a_slice: bool,
}

impl Exchange {
    /// Starts it, if it has not started.
    fn handler(&mut self) -> &mut Pending<Reply> {
        let Exchange { route, parameters, body_bytes, session, cores, inflow, handler, .. } = self;
        handler.get_or_insert_with(|| {
            let body = if route.body == Body::Arriving { Bytes::from(Vec::new()) } else { inflow.take() };
            let (cores, parameters, inflow) = (cores.clone(), parameters.clone(), inflow.clone());
            routes::start(
                route,
                Call { appliance: session.clone(), cores, parameters, body, inflow, body_bytes: *body_bytes },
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
    pub fn new(accelerator: Accelerator, packs: &[&[u8]], store: Store, heap_bytes: Option<fn() -> usize>) -> Self {
        let started = SCHEMES.iter().try_for_each(|scheme| (scheme.start)(&accelerator, packs));
        let service = Service { accelerator, state: Rc::new(State::new(store, heap_bytes).into()) };
        service.fail_unless(started.and_then(|()| service.self_test()));
        service
    }

    /// Why the appliance has failed, if it has.
    pub fn failure(&self) -> Option<String> {
        if let Phase::Failed(cause) = &self.state.borrow().phase { Some(cause.clone()) } else { None }
    }

    fn cores(&self, clock: Option<Rc<dyn Clock>>) -> Cores {
        let state = self.state.borrow();
        Cores::new(self.accelerator.clone(), state.store.random().clone(), state.request_memory.clone(), clock)
    }

    fn self_test(&self) -> Result<(), Refusal> {
        let cores = self.cores(None);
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
            "card_fault" => self.fail_unless(Err(refusal.clone())),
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
        let (cores, found) = (self.cores(Some(clock.clone())), routes::find(request));
        let mut state = session.state();
        state.counters.requests += 1;
        // A stranger does not even learn which routes there are.
        let credential = match found {
            Ok((Route { access: Access::Anyone | Access::WhileLocked, .. }, _)) => None,
            _ => Some(access::authenticate(&mut state, request.authorization, peer, || session.now())?),
        };
        let (route, parameters) = found?;
        access::authorize(&state, credential.as_deref(), route, &parameters)?;
        session.credential.replace(credential);

        let (body_bytes, limit) = (request.body_bytes, route.body_bytes as u64);
        if body_bytes > limit {
            let message = format!("the body has {body_bytes} bytes, and this route takes at most {limit}");
            return Err(Refusal::new(Status::CONTENT_TOO_LARGE, "body_too_large", message));
        }
        let is_secret = route.body == Body::Secret || access::key_names(&parameters).any(|name| name == INLINE_KEY);
        let gathered = if route.body == Body::Streamed { 0 } else { body_bytes as usize };
        // A small body is free, so that large ones cannot shut it out.
        let take =
            || state.request_memory.take(gathered).ok_or_else(|| Refusal::busy("no memory is free for the body"));
        let memory = (gathered > MAX_JSON_BYTES).then(take).transpose()?;
        let (inflow, revision) = (Rc::new(Inflow::new(gathered, is_secret, memory)?), state.revision);
        drop(state);
        let (missing, handler, has_had_a_slice) = (body_bytes, None, false);
        let mut exchange = Exchange {
            route,
            parameters,
            body_bytes,
            session,
            cores,
            revision,
            missing,
            inflow,
            handler,
            has_had_a_slice,
        };
        if route.body == Body::Streamed {
            exchange.stream()?;
        }
        Ok(exchange)
    }

    fn feed(&mut self, exchange: &mut Exchange, bytes: &[u8]) -> Result<(), Refusal> {
        self.check_still_allowed(exchange)?;
        exchange.missing = exchange.missing.saturating_sub(bytes.len() as u64);
        match exchange.route.body {
            Body::Streamed if exchange.session.has_whole_body.get() => {}
            Body::Streamed => {
                exchange.session.piece.borrow_mut().extend_from_slice(bytes);
                exchange.stream()?;
            }
            Body::Secret | Body::Public | Body::Arriving => exchange.inflow.append(bytes),
        }
        Ok(())
    }

    fn readiness(&self, exchange: &Exchange) -> Readiness {
        let is_held = self.accelerator.is_held();
        let may_start_early =
            || exchange.route.body == Body::Arriving && exchange.handler.is_none() && exchange.inflow.received() > 0;
        if exchange.cores.holds_fabric() {
            if self.accelerator.holder_is_ready() { Readiness::Due } else { Readiness::Waiting }
        } else if exchange.missing > 0 {
            if !is_held && may_start_early() { Readiness::Early } else { Readiness::Waiting }
        } else if is_held && !exchange.route.is_light {
            self.accelerator.ask_for_turn();
            Readiness::Waiting
        } else if exchange.has_had_a_slice {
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
        } else if exchange.missing > 0 {
            match self.advance(exchange) {
                Ok((Poll::Pending, _)) => {}
                Ok((Poll::Ready(reply), _)) => exchange.postpone(Ok(reply)),
                Err(refusal) => exchange.postpone(Err(refusal)),
            }
            return Ok(Progress::Paused(None));
        }
        exchange.session.has_whole_body.set(true);
        let (poll, hold) = self.advance(exchange)?;
        exchange.has_had_a_slice |= !exchange.cores.holds_fabric();
        let reply = match poll {
            Poll::Ready(reply) => reply.charged_to(&self.state.borrow().request_memory),
            Poll::Pending if exchange.cores.holds_fabric() => return Ok(Progress::Paused(None)),
            Poll::Pending => match exchange.session.take_place(MAX_LONG_REQUESTS) {
                Ok(()) => return Ok(Progress::Paused(hold)),
                Err(refusal) => Err(refusal),
            },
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
