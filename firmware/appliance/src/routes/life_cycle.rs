//! Health, timing, unlocking, locking, restarting and the settings.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::time::Duration;

use scotopic_compute::{Appliance, Call};
use scotopic_http::{IDLE_TIMEOUT, MAX_CONNECTIONS, Previous, Refusal, Reply, Status, json};
use scotopic_protocol::admin::{Settings, Unlock};
use scotopic_protocol::api::{self, Health, Limits};
use scotopic_protocol::identity::parse_mark;
use scotopic_protocol::{Stats, limits, within};
use scotopic_store::Vault;

use super::passphrase;
use crate::limits::MAX_STORED_KEYS;
use crate::schemes::SCHEMES;
use crate::session::Session;
use crate::state::{Phase, State, Unlocked};
use crate::stored::audit::Act;
use crate::stored::catalogue::{Catalogue, SETTINGS};

/// For the reply to leave before a restart.
const RESTART_DELAY: Duration = Duration::from_millis(200);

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
    let card = Some(session.state().store.name());
    let mut health = Health {
        card,
        state,
        engine: call.cores.accelerator().engine().name.into(),
        chip: call.cores.geometry().chip.name.into(),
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

/// The epoch of the caller's record, which must be of this card.
fn newest_epoch(session: &Session, request: &Unlock) -> Result<u64, Refusal> {
    let Some(mark) = &request.newest else { return Ok(0) };
    let (name, epoch) = parse_mark(mark).ok_or_else(|| Refusal::malformed("newest is not a card's mark"))?;
    let other = || Refusal::new(Status::CONFLICT, "other_card", "the mark in newest is not of this card");
    name.starts_with(&session.state().store.name()).then_some(epoch).ok_or_else(other)
}

pub async fn unlock(session: &Session, call: &Call) -> Result<Reply, Refusal> {
    let request: Unlock = json("the body", &call.body)?;
    let (entropy, _turn) = (check_entropy(&request.entropy)?, session.take_sole_turn()?);
    let started = request.time.map(|time| time.saturating_sub(session.now().as_secs()));
    let source = session.state().store.key_source(request.device_key)?;
    let recipe = session.state().store.recipe()?;
    let open = |state: &mut State, stretched: &_| Ok(Vault::unlock(&mut state.store, stretched)?);
    let (mut vault, stretched) = passphrase::attempt((session, call), (&request.passphrase, recipe), open).await?;

    let newest = newest_epoch(session, &request)?;
    let is_older = session.state().store.is_older(newest, source)?;
    if is_older && !request.accept_older {
        let message = "this is an older copy of the card, with any keys, credentials and quota that have gone since; \
            if you put it back yourself, unlock with --accept-older-card";
        return Err(Refusal::new(Status::CONFLICT, "older_card", message));
    }
    session.state().store.reseed(entropy)?;
    let catalogue = Catalogue::load(&call.cores, vault.entries(), session.allows_insecure()).await?;

    session.state().store.overtake(newest);
    vault.bind(&mut session.state().store, source, &stretched)?;
    session.state().enter(Phase::Operational(Box::new(Unlocked { vault, catalogue, started })));
    let logged = session.log("unlock", if is_older { "an older copy of the card" } else { "" });
    logged.inspect_err(|_| session.state().enter(Phase::Locked)).map(|()| Reply::empty())
}

pub async fn restart(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    session.state().restarts_at = Some(session.now() + RESTART_DELAY);
    close(session, "restart")
}

pub async fn lock(session: &Session, _: &Call) -> Result<Reply, Refusal> {
    close(session, "lock")
}

fn close(session: &Session, action: &str) -> Result<Reply, Refusal> {
    let states = session.state().catalogue()?.exact_states();
    let changes = Vec::from_iter(states.iter().map(|(name, state)| (name.as_str(), Some(state.as_slice()))));
    let recorded = session.act(Act::Essential(action, ""), &changes, |_| ());
    session.state().enter(Phase::Locked);
    recorded.map(|()| Reply::empty())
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
