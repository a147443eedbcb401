//! A request from its head to its reply: who sent it, its body, and the route that runs it.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::ToString;
use core::net::IpAddr;

use scotopic_compute::Bytes;
use scotopic_protocol::Counts;

use super::access::Caller;
use super::backup::Restoring;
use super::body::Body;
use super::compute::Computing;
use super::decrypt::Decrypting;
use super::keys::Loading;
use super::life_cycle::Unlocking;
use super::route::Route;
use super::tables::{self, Building, Upload};
use super::{MAX_LONG_REQUESTS, Phase, Service};
use crate::budget::Share;
use crate::fabric::Fabric;
use crate::http::{Clock, Event, Handler, Progress, Refusal, Request, Status};

/// A request whose body is arriving, or that is running.
pub struct Exchange {
    route: Route,
    caller: Caller,
    /// At which the caller was last found to be allowed.
    revision: u64,
    body: Rc<Body>,
    work: Option<Work>,
    /// Its place among the running requests.
    place: Option<Share>,
}

/// What a long request keeps between its slices.
pub enum Work {
    Upload(Box<Upload>),
    Table(Box<Building>),
    Decrypt(Box<Decrypting>),
    Compute(Box<Computing>),
    Key(Loading),
    Unlock(Box<Unlocking>),
    Restore(Box<Restoring>),
}

/// What every route is given.
pub struct Call<'a> {
    pub caller: &'a Caller,
    pub body: &'a [u8],
    pub clock: &'a dyn Clock,
    /// A route leaves it empty unless it pauses.
    pub work: &'a mut Option<Work>,
    pub place: &'a mut Option<Share>,
    shared: &'a Rc<Body>,
}

impl Call<'_> {
    /// The body, for work that keeps it between slices.
    pub fn shared_body(&self) -> Bytes {
        Bytes::new(self.shared.clone())
    }
}

pub fn too_many_running() -> Refusal {
    Refusal::busy(format!("{MAX_LONG_REQUESTS} long requests are running"))
}

impl<F: Fabric> Service<F> {
    pub(super) fn take_sole_turn(&self) -> Result<Share, Refusal> {
        self.sole_turn.take(1).ok_or_else(|| Refusal::busy("another upload, unlock or restore is under way"))
    }

    /// A revocation or a lock also stops the requests that are under way.
    fn check_still_allowed(&mut self, exchange: &mut Exchange) -> Result<(), Refusal> {
        if exchange.revision != self.revision {
            self.renew(&mut exchange.caller)?;
            self.authorize(&exchange.caller, &exchange.route)?;
            exchange.revision = self.revision;
        }
        Ok(())
    }

    fn dispatch(&mut self, route: &Route, call: &mut Call) -> Result<Progress, Refusal> {
        let reply = match route {
            Route::Decrypt(request) => return self.decrypt(request, call),
            Route::BuildTable { table, timeline } => return self.build_table(table, *timeline, call),
            Route::Compute(request) => return self.compute(request, call),
            Route::PutKey(name) => return self.put_key(name, call),
            Route::Unlock => return self.unlock(call),
            Route::Restore => return self.restore(call),
            Route::Health => Ok(self.health()),
            Route::Metrics => self.report_metrics(call),
            Route::Lock => self.lock(call),
            Route::Passphrase => self.change_passphrase(call),
            Route::Backup => self.back_up(call),
            Route::GetSettings => self.settings(),
            Route::PutSettings => self.put_settings(call),
            Route::ReadAudit { after } => self.read_audit(*after),
            Route::TrimAudit { through } => self.trim_audit(*through, call),
            Route::ListCredentials => self.list_credentials(),
            Route::PutCredential(name) => self.put_credential(name, call),
            Route::DeleteCredential(name) => self.delete_credential(name, call),
            Route::ListKeys => self.list_keys(call),
            Route::DeleteKey(name) => self.delete_key(name, call),
            Route::ListSets => self.list_sets(call),
            Route::PutSet(name, policy) => self.put_set(name, *policy, call),
            Route::DeleteSet(name) => self.delete_set(name, call),
            Route::Pairings { pack, timeline } => self.pairings(pack.as_deref(), call.body, *timeline),
            Route::CheckProduct { pack } => self.check_product(pack.as_deref(), call.body),
            Route::ListPacks => self.list_packs(),
            Route::PutPack(name) => self.put_pack(name, call),
            Route::DeletePack(name) => self.delete_pack(name, call),
            Route::ListTables => Ok(self.list_tables()),
            Route::PutTable(_) => self.finish_upload(call),
            Route::DeleteTable(curve) => self.delete_table(curve, call),
        };
        reply.map(Progress::Done)
    }

    /// Fails the appliance if this refusal shows that its card or its fabric cannot be trusted.
    fn recover(&mut self, refusal: &Refusal) {
        let cause = match refusal.code {
            "card_fault" => Some(refusal.message.clone()),
            "fabric_fault" => self.accelerator.self_test().err().map(|error| error.to_string()),
            _ => None,
        };
        if let Some(cause) = cause {
            self.enter(Phase::Failed(cause));
        }
    }
}

impl<F: Fabric> Handler for Service<F> {
    type Exchange = Exchange;

    const LARGEST_BODY: u64 = tables::MAX_FILE_BYTES;

    #[inline]
    fn counts(&self) -> Counts {
        self.accelerator.counts()
    }

    fn begin(&mut self, request: &Request<'_>, peer: IpAddr, clock: &dyn Clock) -> Result<Exchange, Refusal> {
        self.metrics.requests += 1;
        // A stranger does not even learn which routes there are.
        let route = Route::of(request);
        let caller = match route {
            Ok(Route::Health | Route::Unlock) => Caller::stranger(peer),
            _ => self.authenticate(request.authorization, peer, clock)?,
        };
        let route = route?;
        self.authorize(&caller, &route)?;
        let (length, limit) = (request.body_bytes, route.body_limit());
        if length > limit {
            let message = format!("the body has {length} bytes, and this route takes at most {limit}");
            return Err(Refusal::new(Status::CONTENT_TOO_LARGE, "body_too_large", message));
        }
        let (body, work) = match &route {
            Route::PutTable(curve) => (Body::default(), Some(Work::Upload(self.begin_upload(curve, length)?))),
            _ => (Body::reserve(length as usize, route.brings_secrets(), &self.request_memory)?, None),
        };
        Ok(Exchange { route, caller, revision: self.revision, body: Rc::new(body), work, place: None })
    }

    fn feed(&mut self, exchange: &mut Exchange, bytes: &[u8]) -> Result<(), Refusal> {
        self.check_still_allowed(exchange)?;
        match &mut exchange.work {
            Some(Work::Upload(upload)) => upload.feed(bytes)?,
            // Nothing shares a body until all of it has come.
            _ => Rc::get_mut(&mut exchange.body).into_iter().for_each(|body| body.append(bytes)),
        }
        Ok(())
    }

    // Out of line, so that all of its stack lies below the frame that wipes it.
    #[inline(never)]
    fn run(&mut self, exchange: &mut Exchange, clock: &dyn Clock) -> Result<Progress, Refusal> {
        self.check_still_allowed(exchange)?;
        let Exchange { route, caller, body, work, place, .. } = exchange;
        let outcome =
            self.dispatch(route, &mut Call { caller, body: (**body).as_ref(), clock, work, place, shared: body });
        match outcome.inspect_err(|refusal| self.recover(refusal))? {
            Progress::Done(reply) => reply.charged_to(&self.request_memory).map(Progress::Done),
            paused if place.is_some() => Ok(paused),
            Progress::Paused(hold) => {
                *place = self.running.take(1).filter(|_| self.running.used() <= MAX_LONG_REQUESTS);
                match (&place, hold) {
                    (Some(_), _) => Ok(Progress::Paused(hold)),
                    (None, None) => Err(too_many_running()),
                    // Constant-time work has been done, so even its refusal waits.
                    (None, Some(hold)) => Ok(Progress::Done(crate::http::Reply::from(too_many_running()).held(hold))),
                }
            }
        }
    }

    fn note(&mut self, event: Event<'_>) {
        self.metrics.note(event);
    }
}
