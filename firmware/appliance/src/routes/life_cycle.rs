//! Health, timing, unlocking, locking, the passphrase and the settings.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::time::Duration;

use scotopic_compute::{Appliance, Call};
use scotopic_http::{IDLE_TIMEOUT, MAX_CONNECTIONS, Previous, Refusal, Reply, Status, json};
use scotopic_protocol::admin::{NewPassphrase, Settings, Unlock};
use scotopic_protocol::api::{self, Health, Limits};
use scotopic_protocol::limits::{self};
use scotopic_protocol::{Stats, within};
use scotopic_store::{Cost, Passphrase, Vault};

use crate::limits::MAX_STORED_KEYS;
use crate::schemes::SCHEMES;
use crate::session::Session;
use crate::state::{Phase, State, Unlocked};
use crate::stored::audit::Act;
use crate::stored::catalogue::{Catalogue, SETTINGS};

/// Refuses entropy that is too short to be any. Its quality cannot be checked.
pub fn check_entropy(entropy: &str) -> Result<&[u8], Refusal> {
    within("the length of the entropy", entropy.len(), 32, 1024)?;
    Ok(entropy.as_bytes())
}

pub async fn health(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let (state, status) = match session.state().phase {
        Phase::Locked => (api::State::Locked, Status::UNAVAILABLE),
        Phase::Operational(_) => (api::State::Operational, Status::OK),
        Phase::Failed(_) => (api::State::Failed, Status::UNAVAILABLE),
    };
    let refusal = session.state().phase.unlocked().err();
    let mut health = Health {
        state,
        engine: call.cores.accelerator().engine().into(),
        cores: call.cores.geometry().cores,
        curves: Vec::new(),
        building: None,
        insecure: session.allows_insecure(),
        limits: Limits {
            dimension: limits::MAX_DIMENSION,
            key_entries: limits::MAX_ENTRIES,
            keys_per_request: limits::MAX_KEYS,
            pairs: limits::MAX_PAIRS,
            result_bound: limits::MAX_RESULT_BOUND.to_string(),
            stored_keys: MAX_STORED_KEYS,
            body_bytes: limits::MAX_BODY_BYTES,
            connections: MAX_CONNECTIONS,
            idle_seconds: IDLE_TIMEOUT.as_secs(),
        },
        error: refusal.map(|refusal| api::Refusal { code: refusal.code.into(), message: refusal.message }),
    };
    // A scheme that did not start has nothing to add, and the appliance has failed with its cause.
    SCHEMES.iter().for_each(|scheme| drop((scheme.add_health)(call, &mut health)));
    Ok(Reply::json(status, &health))
}

pub async fn timing(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let Previous { work, span } = session.previous.clone();
    let span = span.filter(|span| !span.is_empty());
    let milliseconds = |time: Duration| time.as_nanos() as f64 / 1e6;
    let timing = api::Timing {
        request_ms: span.clone().map(|span| milliseconds(span.end.saturating_sub(span.start))),
        ended_ms: span.map(|span| milliseconds(span.end)),
        stats: work.map(|work| Stats::new(call.cores.accelerator().engine(), work)),
    };
    Ok(Reply::json(Status::OK, &timing))
}

pub async fn unlock(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let request: Unlock = json("the body", &call.body)?;
    let (entropy, _turn) = (check_entropy(&request.entropy)?, session.take_sole_turn()?);
    let started = request.time.map(|time| time.saturating_sub(session.now().as_secs()));
    let vault =
        session.try_passphrase(&request.passphrase, |state, text| Ok(Vault::unlock(&mut state.store, text)?))?;
    session.state().store.reseed(entropy)?;
    let catalogue = Catalogue::load(&call.cores, vault.entries(), session.allows_insecure()).await?;
    session.state().enter(Phase::Operational(Box::new(Unlocked { vault, catalogue, started })));
    session.log("unlock", "").inspect_err(|_| session.state().enter(Phase::Locked)).map(|()| Reply::empty())
}

pub async fn lock(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    let states = session.state().catalogue()?.exact_states();
    let changes = Vec::from_iter(states.iter().map(|(name, state)| (name.as_str(), Some(state.as_slice()))));
    let recorded = session.act(Act::Essential("lock", ""), &changes, |_| ());
    session.state().enter(Phase::Locked);
    recorded.map(|()| Reply::empty())
}

pub async fn change_passphrase(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let request: NewPassphrase = json("the body", &call.body)?;
    let new = Passphrase::new(&request.new_passphrase)?;
    session.confirm_passphrase(&request.passphrase)?;
    let line = session.line(Act::Essential("passphrase", ""))?;
    let State { store, phase, .. } = &mut *session.state();
    phase.unlocked_mut()?.vault.rekey(store, (new, Cost::DEFAULT), &Vec::from_iter(line.changes()))?;
    Ok(Reply::empty())
}

pub async fn settings(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    Ok(Reply::json(Status::OK, &session.settings()?))
}

pub async fn put_settings(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let settings: Settings = json("the body", &call.body)?;
    within("search_steps", settings.search_steps as usize, 1, u32::MAX as usize)?;
    let act = Act::Ordinary("settings.put", &format!("search_steps {}", settings.search_steps));
    session.act(act, &[(SETTINGS, Some(&Reply::encode(&settings)))], |catalogue| catalogue.settings = settings)?;
    Ok(Reply::json(Status::OK, &settings))
}
