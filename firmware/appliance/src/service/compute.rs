//! The routes that a scheme's table describes. Each takes files, and answers with one.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::{Rc, Weak};
use alloc::string::String;
use alloc::vec::Vec;

use scotopic_compute::{Bytes, Claim, Cores, Key, Pending, Request, Running};
use scotopic_protocol::api::{COSTS_HEADER, Costs, INLINE_KEY};
use scotopic_protocol::{Counts, Stats, named};

use super::audit::check_reserve;
use super::exchange::{Call, Work};
use super::refusals::{insecure, malformed};
use super::route::Compute;
use super::{Service, keys, rounds};
use crate::budget::Budget;
use crate::fabric::{Fabric, Geometry};
use crate::http::{Progress, Refusal, Reply, Status};
use crate::schemes::key_kind;

/// What an operation starts with.
pub struct Supplies {
    geometry: Geometry,
    random: scotopic_store::Random,
    memory: Budget,
    allows_insecure: bool,
}

impl Supplies {
    fn start<T>(&self, operation: impl FnOnce(Cores) -> Pending<T>) -> Running<T> {
        Running::new(self.geometry, self.random.clone(), self.memory.clone(), operation)
    }

    /// Starts loading a file of this kind.
    pub fn load(&self, kind: &str, file: Bytes) -> Result<Running<Key>, Refusal> {
        let kind = key_kind(kind).ok_or_else(|| malformed(format!("a {kind} file is not a key of this appliance")))?;
        if kind.insecure && !self.allows_insecure {
            return Err(insecure(&format!("a {} file", kind.name)));
        }
        Ok(self.start(|cores| (kind.load)(cores, file)))
    }
}

pub struct Computing {
    stage: Stage,
    /// The name of a stored key that it uses, and that key.
    stored: Option<(String, Weak<Key>)>,
    /// The work of loading a key that it brought.
    setup: Counts,
}

enum Stage {
    /// With the rest of the body.
    Loading(Running<Key>, Bytes),
    /// With the loading of its key, which holds that key's share of memory.
    Computing(Running<Vec<u8>>, #[expect(dead_code, reason = "it is held")] Option<Running<Key>>),
}

impl<F: Fabric> Service<F> {
    pub(super) fn supplies(&self) -> Supplies {
        let (random, memory) = (self.store.random().clone(), self.request_memory.clone());
        let (geometry, allows_insecure) = (self.accelerator.fabric().geometry(), self.store.allows_insecure());
        Supplies { geometry, random, memory, allows_insecure }
    }

    pub(super) fn compute(&mut self, request: &Compute, call: &mut Call) -> Result<Progress, Refusal> {
        let mut state = match call.work.take() {
            Some(Work::Compute(state)) => state,
            _ => self.begin_computing(request, call.shared_body())?,
        };
        if let Some((name, key)) = &state.stored {
            let present = self.phase.holdings()?.keys.get(name).and_then(keys::StoredKey::of_scheme);
            present.filter(|present| Rc::as_ptr(present) == key.as_ptr()).ok_or_else(keys::gone)?;
        }
        let before = self.accelerator.counts();
        match state.stage {
            Stage::Loading(mut loading, body) => {
                state.stage = match self.accelerator.advance(&mut loading)? {
                    Some(key) => Stage::Computing(self.start_route(request, Some(key.into()), body), Some(loading)),
                    None => Stage::Loading(loading, body),
                };
                state.setup = state.setup + (self.accelerator.counts() - before);
            }
            Stage::Computing(ref mut running, _) => {
                if let Some(file) = self.accelerator.advance(running)? {
                    if let Some(claim) = running.claim().filter(|_| state.stored.is_some()) {
                        self.record(claim)?;
                    }
                    return Ok(Progress::Done(reply(F::ENGINE, file, state.setup)));
                }
            }
        }
        *call.work = Some(Work::Compute(state));
        Ok(Progress::Paused(None))
    }

    /// Puts a use of a stored key on the card, so that no power cut can free its round.
    fn record(&mut self, claim: Claim) -> Result<(), Refusal> {
        let unlocked = self.phase.unlocked_mut()?;
        let entries = unlocked.vault.entries();
        let Some((name, record)) = rounds::claim(entries, claim)? else { return Ok(()) };
        let surplus =
            rounds::surplus(entries, (!entries.contains_key(&name)).into(), || unlocked.holdings.round_records());
        let changes: Vec<_> = surplus.iter().map(|name| (&**name, None)).chain([(&*name, Some(&*record))]).collect();
        check_reserve(unlocked.vault.bytes_after(&changes), self.store.capacity())?;
        Ok(unlocked.vault.commit(&mut self.store, &changes)?)
    }

    fn begin_computing(&self, request: &Compute, mut body: Bytes) -> Result<Box<Computing>, Refusal> {
        let (stage, stored) = match request.key.as_deref().zip(request.route.key) {
            None => (Stage::Computing(self.start_route(request, None, body), None), None),
            Some((INLINE_KEY, kind)) => {
                let file = body.take_file()?;
                named::open_up_to(&file, kind, u16::MAX)?;
                (Stage::Loading(self.supplies().load(kind, file)?, body), None)
            }
            Some((name, kind)) => {
                let key = self.phase.holdings()?.scheme_key(name, kind)?;
                let running = self.start_route(request, Some(key.clone()), body);
                (Stage::Computing(running, None), Some((name.into(), Rc::downgrade(key))))
            }
        };
        Ok(Box::new(Computing { stage, stored, setup: self.accelerator.no_work() }))
    }

    fn start_route(&self, request: &Compute, key: Option<Rc<Key>>, body: Bytes) -> Running<Vec<u8>> {
        let options = request.options.clone();
        self.supplies().start(|cores| (request.route.run)(cores, Request { key, options, body }))
    }
}

fn reply(engine: &'static str, file: Vec<u8>, setup: Counts) -> Reply {
    Reply::other(Status::OK, "application/octet-stream", file).with_cost_header(move |cost| {
        let (stats, setup) = (Stats::new(engine, cost.work - setup), Stats::new(engine, setup));
        let costs = Reply::encode(&Costs { stats, setup, network_instructions: cost.network_instructions });
        format!("{COSTS_HEADER}: {}", String::from_utf8_lossy(&costs))
    })
}
