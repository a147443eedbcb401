//! A request from its head to its reply: who sent it, its body, and the slices of its handler.

use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use core::cell::RefCell;
use core::mem;
use core::net::IpAddr;
use core::task::Poll;

use scotopic_compute::{Accelerator, Access, Body, Bytes, Call, Cores, Pending, Route};
use scotopic_http::{Clock, Event, Handler, Hold, Parameters, Progress, Refusal, Reply, Request, Status};
use scotopic_protocol::Counts;
use scotopic_protocol::api::INLINE_KEY;
use scotopic_store::Store;

use crate::body::Buffer;
use crate::limits::MAX_LONG_REQUESTS;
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
    /// The body, until the handler starts.
    buffer: Buffer,
    handler: Option<Pending<Reply>>,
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

    /// Runs a slice. It fails the appliance on a refusal which shows that the card or the fabric cannot be trusted.
    fn advance(&self, exchange: &mut Exchange) -> Result<(Poll<Reply>, Option<Hold>), Refusal> {
        let Exchange { route, parameters, body_bytes, session, cores, buffer, handler, .. } = exchange;
        let handler = handler.get_or_insert_with(|| {
            let (parameters, body) = (parameters.clone(), Bytes::new(Rc::new(mem::take(buffer))));
            let call =
                Call { appliance: session.clone(), cores: cores.clone(), parameters, body, body_bytes: *body_bytes };
            routes::start(route, call)
        });
        let outcome = cores.advance(handler.as_mut()).and_then(|(poll, hold)| Ok((poll?, hold)));
        outcome.inspect_err(|refusal| match refusal.code {
            "card_fault" => self.fail_unless(Err(refusal.clone())),
            "fabric_fault" => self.fail_unless(self.self_test()),
            _ => {}
        })
    }

    /// Gives a streaming handler what has come. It may refuse, but it replies only once the body is whole.
    fn stream(&self, exchange: &mut Exchange) -> Result<(), Refusal> {
        if let (Poll::Ready(reply), _) = self.advance(exchange)? {
            exchange.handler = Some(scotopic_compute::pending(async { Ok(reply) }));
            exchange.session.has_whole_body.set(true);
        }
        Ok(())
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
        let session = Rc::new(Session::new(self.state.clone(), self.accelerator.clone(), clock.clone(), peer));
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
        let (buffer, revision) = (Buffer::reserve(gathered, is_secret, &state.request_memory)?, state.revision);
        drop(state);
        let mut exchange = Exchange { route, parameters, body_bytes, session, cores, revision, buffer, handler: None };
        if route.body == Body::Streamed {
            self.stream(&mut exchange)?;
        }
        Ok(exchange)
    }

    fn feed(&mut self, exchange: &mut Exchange, bytes: &[u8]) -> Result<(), Refusal> {
        self.check_still_allowed(exchange)?;
        match exchange.route.body {
            Body::Streamed if exchange.session.has_whole_body.get() => {}
            Body::Streamed => {
                exchange.session.piece.borrow_mut().extend_from_slice(bytes);
                self.stream(exchange)?;
            }
            Body::Secret | Body::Public => exchange.buffer.append(bytes),
        }
        Ok(())
    }

    // Out of line, so that all of its stack lies below the frame that wipes it.
    #[inline(never)]
    fn run(&mut self, exchange: &mut Exchange) -> Result<Progress, Refusal> {
        self.check_still_allowed(exchange)?;
        exchange.session.has_whole_body.set(true);
        let (poll, hold) = self.advance(exchange)?;
        let reply = match poll {
            Poll::Ready(reply) => reply.charged_to(&self.state.borrow().request_memory),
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
