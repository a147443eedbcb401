//! `POST /v1/qf/decrypt`.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::{Rc, Weak};
use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use scotopic_protocol::api::{INLINE_KEY, Output};
use scotopic_protocol::limits::{MAX_KEYS, within};
use scotopic_protocol::{CiphertextView, KeyView, Kind, file};
use zeroize::Zeroizing;

use super::exchange::{Call, Work, too_many_running};
use super::keys::gone;
use super::refusals::malformed;
use super::results::{self, Accounts};
use super::route::{Decrypt, Keys};
use super::timeline::Timeline;
use super::{Service, keys, label, sealed};
use crate::budget::Share;
use crate::fabric::Fabric;
use crate::http::{Progress, Refusal, Status};
use crate::{Decryption, Error, FunctionKey, Projecting, Projection, Results, Timing};

/// Every request may bring this much, so that large bodies cannot shut a small one out.
const FREE_KEY_BYTES: usize = 512 << 10;

/// A request whose keys have been found.
pub struct Decrypting {
    /// Weak, so that deleting a key wipes it at once.
    keys: Vec<Weak<FunctionKey>>,
    stage: Stage,
    /// The keys that the request brought, and their memory.
    inline: (Vec<Rc<FunctionKey>>, Share),
    curve: String,
    timing: Timing,
    output: Output,
    has_quota: bool,
    /// Once the curve has its table.
    decryption: Option<Decryption>,
    /// What its earlier slices were held for, together.
    held: Duration,
    accounts: Accounts,
}

/// What the keys are applied to.
enum Stage {
    /// The body's ciphertext.
    Plain,
    Projecting(Weak<Projection>, Projecting),
    Projected(Zeroizing<Vec<u8>>),
}

impl<F: Fabric> Service<F> {
    pub(super) fn decrypt(&mut self, request: &Decrypt, call: &mut Call) -> Result<Progress, Refusal> {
        let (mut state, is_new) = match call.work.take() {
            Some(Work::Decrypt(state)) => (state, false),
            _ => (self.find_keys(request, call.body)?, true),
        };
        let held_keys: Option<Vec<_>> = state.keys.iter().map(Weak::upgrade).collect();
        let held_keys = held_keys.ok_or_else(gone)?;
        let keys: Vec<&FunctionKey> = held_keys.iter().map(Rc::as_ref).collect();
        let ciphertext = split_body(call.body, state.inline.0.len()).map(|(_, ciphertext)| ciphertext);
        let mut admitted = || -> Result<_, Refusal> {
            let ciphertext = ciphertext.clone()?;
            match &state.stage {
                Stage::Plain => self.accelerator.admit(&keys, &ciphertext)?,
                Stage::Projecting(projection, _) => projection.upgrade().ok_or_else(gone)?.admit(&ciphertext)?,
                Stage::Projected(_) => {}
            }
            Ok(ciphertext)
        };
        let ciphertext = if is_new || state.output == Output::Label { admitted() } else { ciphertext };
        // A request that is bound to fail must not wait for a table first, unless it has to pay.
        if let (Output::Scores, Err(refusal)) = (state.output, &ciphertext) {
            return Err(refusal.clone());
        }

        if state.decryption.is_none() {
            state.decryption = self.start_decryption(&mut state, &keys, request, call)?;
        }
        let (Some(decryption), ciphertext) = (&mut state.decryption, ciphertext) else {
            *call.work = Some(Work::Decrypt(state));
            return Ok(Progress::Paused(None));
        };
        let Ok(ciphertext) = ciphertext else { return Ok(Progress::Done(label::refusal())) };

        let before = self.accelerator.counts();
        let start = (state.timing == Timing::Constant).then(|| call.clock.now(before));
        let outcome = match &mut state.stage {
            Stage::Plain => self.accelerator.continue_decryption(decryption, &keys, &ciphertext),
            Stage::Projected(file) => {
                self.accelerator.continue_decryption(decryption, &keys, &CiphertextView::parse(file)?)
            }
            Stage::Projecting(projection, progress) => {
                let projection = projection.upgrade().ok_or_else(gone)?;
                let file = self.accelerator.continue_projection(&projection, progress, &ciphertext, state.timing);
                file.map(|file| file.into_iter().for_each(|file| state.stage = Stage::Projected(file))).map(|()| None)
            }
        };
        state.accounts.timeline.add_slice(before, &self.accelerator);
        let hold = start.map(|start| sealed::hold(start, self.accelerator.estimate()));
        state.held += hold.map_or(Duration::ZERO, |hold| hold.period);
        let reply = match (outcome, state.output) {
            (Err(Error::Point { .. }), Output::Label) => label::refusal(),
            (Err(error), _) => return Err(error.into()),
            (Ok(None), _) => {
                *call.work = Some(Work::Decrypt(state));
                return Ok(Progress::Paused(hold));
            }
            (Ok(Some(Results::Variable(results))), _) => results::reply(&results, state.accounts),
            (Ok(Some(Results::Constant(results))), Output::Scores) => {
                sealed::reply(&results, state.held, state.accounts)
            }
            (Ok(Some(Results::Constant(results))), Output::Label) => label::reply(&results),
        };
        Ok(Progress::Done(match hold {
            Some(hold) => reply.held(hold),
            None => reply,
        }))
    }

    fn find_keys(&mut self, request: &Decrypt, body: &[u8]) -> Result<Box<Decrypting>, Refusal> {
        let (mut setup, holdings) = (self.accelerator.no_work(), self.phase.holdings()?);
        let (mut inline, mut inline_bytes) = (Vec::new(), 0);
        let (keys, set): (Vec<&Rc<FunctionKey>>, _) = match &request.keys {
            Keys::Set(name) => {
                let set = holdings.set(name)?;
                set.check_quota()?;
                (set.keys.iter().collect(), Some(set))
            }
            Keys::Named(names) => {
                let names: Vec<_> = names.split(',').collect();
                within("the number of keys", names.len(), 1, MAX_KEYS)?;
                let expected = names.iter().filter(|&&name| name == INLINE_KEY).count();
                for key_file in if expected > 0 { split_body(body, expected)?.0 } else { Vec::new() } {
                    let start = self.accelerator.counts();
                    let key = self.accelerator.load_key(&KeyView::parse(key_file)?)?;
                    inline_bytes += key.bytes();
                    keys::check_memory(inline_bytes)?;
                    inline.push(Rc::new(key));
                    setup = setup + (self.accelerator.counts() - start);
                }
                let (mut inline, mut keys) = (inline.iter(), Vec::with_capacity(names.len()));
                for name in names {
                    keys.extend(if name == INLINE_KEY { inline.next() } else { Some(holdings.key(name)?) });
                }
                (keys, None)
            }
        };
        let output = set.map_or(Output::Scores, |set| set.info.output);
        if output == Output::Label && request.timeline {
            return Err(Refusal::bad_parameter("a set that gives a label gives no timeline"));
        }
        let constant = request.constant_time
            || set.is_some_and(|set| set.info.constant_time)
            || keys.iter().any(|key| key.constant_time());
        let memory = self
            .request_memory
            .take(inline_bytes.saturating_sub(FREE_KEY_BYTES))
            .ok_or_else(|| Refusal::busy("no memory is free for the keys"))?;
        Ok(Box::new(Decrypting {
            curve: keys.first().map(|key| key.curve()).unwrap_or_default().into(),
            keys: keys.into_iter().map(Rc::downgrade).collect(),
            stage: match set.and_then(|set| set.projection.as_ref()) {
                Some(projection) => Stage::Projecting(Rc::downgrade(projection), Projecting::default()),
                None => Stage::Plain,
            },
            inline: (inline, memory),
            timing: if constant { Timing::Constant } else { Timing::Variable },
            output,
            has_quota: set.is_some_and(|set| set.info.quota.is_some()),
            decryption: None,
            held: Duration::ZERO,
            accounts: Accounts { engine: F::ENGINE, setup, timeline: Timeline::new(F::ENGINE, request.timeline) },
        }))
    }

    /// Gives `None` after a slice of work on the table. It spends the quota last, and none of its
    /// refusals depends on the ciphertext.
    fn start_decryption(
        &mut self,
        state: &mut Decrypting,
        keys: &[&FunctionKey],
        request: &Decrypt,
        call: &mut Call,
    ) -> Result<Option<Decryption>, Refusal> {
        let bound = keys.iter().map(|key| key.result_bound()).max().unwrap_or_default();
        let start = self.accelerator.counts();
        if self.accelerator.continue_cover(&state.curve, bound)? {
            state.accounts.setup = state.accounts.setup + (self.accelerator.counts() - start);
            return Ok(None);
        }
        let decryption = self.accelerator.start_decryption(&state.curve, keys, state.timing)?;
        let (steps, limit) = (decryption.steps(), self.phase.holdings()?.settings.search_steps);
        if steps > limit.into() {
            let message = format!(
                "the keys' bounds call for up to {steps} steps of search, and the limit is {limit}; a larger table needs fewer"
            );
            return Err(Refusal::new(Status::UNPROCESSABLE, "search_too_long", message));
        }
        if let (Keys::Set(name), true) = (&request.keys, state.has_quota) {
            if call.place.is_none() {
                *call.place = Some(self.running.take(1).ok_or_else(too_many_running)?);
            }
            self.spend(name)?;
        }
        Ok(Some(decryption))
    }
}

/// The key files, of which there must be `expected`, and the one ciphertext.
fn split_body(mut body: &[u8], expected: usize) -> Result<(Vec<&[u8]>, CiphertextView<'_>), Refusal> {
    let (mut key_files, mut ciphertext) = (Vec::new(), None);
    while !body.is_empty() {
        let (kind, file, rest) = file::split(body)?;
        match kind {
            Kind::FunctionKey => key_files.push(file),
            _ if ciphertext.replace(CiphertextView::parse(file)?).is_none() => {}
            _ => return Err(malformed("the body has more than one ciphertext")),
        }
        body = rest;
    }
    let ciphertext = ciphertext.ok_or_else(|| malformed("the body has no ciphertext"))?;
    if key_files.len() != expected {
        return Err(malformed(format!("the body has {} key files, but `keys` calls for {expected}", key_files.len())));
    }
    Ok((key_files, ciphertext))
}
