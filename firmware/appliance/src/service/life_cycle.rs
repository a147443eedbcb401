//! Health, unlocking, locking, the passphrase and the settings.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use scotopic_protocol::admin::{NewPassphrase, Settings, Unlock};
use scotopic_protocol::api::{self, Health, Limits, State};
use scotopic_protocol::limits::{self, within};
use scotopic_store::{Cost, Passphrase, Vault};

use super::audit::Act;
use super::body::json;
use super::exchange::{Call, Work};
use super::holdings::{Loader, SETTINGS};
use super::{MAX_BODY_BYTES, MAX_STORED_KEYS, Phase, Service, Unlocked};
use crate::budget::Share;
use crate::fabric::Fabric;
use crate::http::{IDLE_TIMEOUT, MAX_CONNECTIONS, Progress, Refusal, Reply, Status};

/// A vault whose keys are being loaded.
pub struct Unlocking {
    vault: Vault,
    loader: Loader,
    started: Option<u64>,
    _turn: Share,
}

/// Refuses entropy that is too short to be any. Its quality cannot be checked.
pub fn check_entropy(entropy: &str) -> Result<&[u8], Refusal> {
    within("the length of the entropy", entropy.len(), 32, 1024)?;
    Ok(entropy.as_bytes())
}

impl<F: Fabric> Service<F> {
    pub(super) fn health(&self) -> Reply {
        let (state, status) = match self.phase {
            Phase::Locked => (State::Locked, Status::UNAVAILABLE),
            Phase::Operational(_) => (State::Operational, Status::OK),
            Phase::Failed(_) => (State::Failed, Status::UNAVAILABLE),
        };
        let refusal = self.phase.unlocked().err();
        let health = Health {
            state,
            engine: F::ENGINE.into(),
            cores: self.accelerator.fabric().geometry().cores,
            curves: self.accelerator.curves().map(String::from).collect(),
            insecure: self.store.allows_insecure(),
            limits: Limits {
                dimension: limits::MAX_DIMENSION,
                key_entries: limits::MAX_ENTRIES,
                keys_per_request: limits::MAX_KEYS,
                pairs: limits::MAX_PAIRS,
                result_bound: limits::MAX_RESULT_BOUND.to_string(),
                stored_keys: MAX_STORED_KEYS,
                body_bytes: MAX_BODY_BYTES,
                connections: MAX_CONNECTIONS,
                idle_seconds: IDLE_TIMEOUT.as_secs(),
            },
            error: refusal.map(|refusal| api::Refusal { code: refusal.code.into(), message: refusal.message }),
        };
        Reply::json(status, &health)
    }

    pub(super) fn unlock(&mut self, call: &mut Call) -> Result<Progress, Refusal> {
        let mut unlocking = match call.work.take() {
            Some(Work::Unlock(unlocking)) => unlocking,
            _ => self.open_vault(call)?,
        };
        if !unlocking.loader.advance(&mut self.accelerator, unlocking.vault.entries())? {
            *call.work = Some(Work::Unlock(unlocking));
            return Ok(Progress::Paused(None));
        }
        let Unlocking { vault, loader, started, .. } = *unlocking;
        self.enter(Phase::Operational(Box::new(Unlocked { vault, holdings: loader.holdings, started })));
        if let Err(refusal) = self.act(Act::Essential("unlock", ""), call, &[]) {
            self.enter(Phase::Locked);
            return Err(refusal);
        }
        Ok(Progress::Done(Reply::empty()))
    }

    fn open_vault(&mut self, call: &Call) -> Result<Box<Unlocking>, Refusal> {
        let request: Unlock = json("the body", call.body)?;
        let (entropy, turn) = (check_entropy(&request.entropy)?, self.take_sole_turn()?);
        let started = request.time.map(|time| time.saturating_sub(self.uptime_seconds(call)));
        let vault =
            self.try_passphrase(call, &request.passphrase, |this, text| Ok(Vault::unlock(&mut this.store, text)?))?;
        self.store.reseed(entropy)?;
        Ok(Box::new(Unlocking { vault, loader: Loader::new(self.supplies()), started, _turn: turn }))
    }

    pub(super) fn lock(&mut self, call: &Call) -> Result<Reply, Refusal> {
        let recorded = self.act(Act::Essential("lock", ""), call, &[]).map(drop);
        self.enter(Phase::Locked);
        recorded.map(|()| Reply::empty())
    }

    pub(super) fn change_passphrase(&mut self, call: &Call) -> Result<Reply, Refusal> {
        let request: NewPassphrase = json("the body", call.body)?;
        let new = Passphrase::new(&request.new_passphrase)?;
        self.confirm_passphrase(call, &request.passphrase)?;
        let uptime = self.uptime_seconds(call);
        let unlocked = self.phase.unlocked_mut()?;
        let line = unlocked.line(Act::Essential("passphrase", ""), call, uptime)?;
        unlocked.vault.rekey(&mut self.store, (new, Cost::DEFAULT), &line.changes().collect::<Vec<_>>())?;
        Ok(Reply::empty())
    }

    pub(super) fn settings(&self) -> Result<Reply, Refusal> {
        Ok(Reply::json(Status::OK, &self.phase.holdings()?.settings))
    }

    pub(super) fn put_settings(&mut self, call: &Call) -> Result<Reply, Refusal> {
        let settings: Settings = json("the body", call.body)?;
        within("search_steps", settings.search_steps as usize, 1, u32::MAX as usize)?;
        let act = Act::Ordinary("settings.put", &format!("search_steps {}", settings.search_steps));
        self.act(act, call, &[(SETTINGS, Some(&Reply::encode(&settings)))])?.settings = settings;
        self.settings()
    }
}
