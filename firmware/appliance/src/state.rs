//! What all requests share.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use core::time::Duration;

use scotopic_http::{Budget, Refusal, Status, tls};
use scotopic_protocol::Chip;
use scotopic_store::{Store, Vault};

use crate::Booted;
use crate::stored::audit::Log;
use crate::stored::catalogue::Catalogue;
use crate::throttle::Throttle;

/// These refusals are counted from zero, so that an alert can see the first.
const GUESSES: [&str; 3] = ["unauthorized", "wrong_passphrase", "too_many_attempts"];

pub struct State {
    pub store: Store,
    pub tls: tls::Config,
    /// Once an administrator has asked for that.
    pub restarts_at: Option<Duration>,
    pub phase: Phase,
    /// Counts changes to the phase and the catalogue, so that a request under way can notice one.
    pub revision: u64,
    pub throttle: Throttle,
    pub counters: Counters,
    pub request_memory: Budget,
    /// Only counts the requests that are past their first slice.
    pub running: Budget,
    pub sole_turn: Budget,
    /// Argon2id takes much memory, so it runs for one request at a time.
    pub stretching: Budget,
}

pub enum Phase {
    Locked,
    Operational(Box<Unlocked>),
    /// With the cause. Only a restart ends it.
    Failed(String),
}

/// All that locking forgets.
pub struct Unlocked {
    pub vault: Vault,
    pub catalogue: Catalogue,
    /// When the appliance started, in seconds since 1970.
    pub started: Option<u64>,
}

/// For the metrics.
#[derive(Default)]
pub struct Counters {
    pub requests: u64,
    pub refusals: BTreeMap<&'static str, u64>,
    pub overruns: u64,
    pub connections: usize,
    pub heap_bytes: Option<fn() -> usize>,
}

impl State {
    pub fn new(Booted { store, tls }: Booted, chip: &Chip, heap_bytes: Option<fn() -> usize>) -> State {
        State {
            store,
            tls,
            restarts_at: None,
            phase: Phase::Locked,
            revision: 0,
            throttle: Throttle::default(),
            counters: Counters { heap_bytes, refusals: GUESSES.map(|code| (code, 0)).into(), ..Counters::default() },
            request_memory: Budget::new(chip.limits.requests),
            running: Budget::new(usize::MAX),
            sole_turn: Budget::new(1),
            stretching: Budget::new(1),
        }
    }

    pub fn enter(&mut self, phase: Phase) {
        (self.phase, self.revision) = (phase, self.revision + 1);
    }

    pub fn catalogue(&self) -> Result<&Catalogue, Refusal> {
        Ok(&self.phase.unlocked()?.catalogue)
    }

    pub fn log(&self) -> Result<Log<'_>, Refusal> {
        Ok(Log(self.phase.unlocked()?.vault.entries()))
    }
}

impl Phase {
    /// For a request that needs another phase.
    pub fn refusal(&self) -> Refusal {
        match self {
            Phase::Locked => Refusal::new(Status::UNAVAILABLE, "locked", "the appliance is locked"),
            Phase::Operational(_) => Refusal::new(Status::CONFLICT, "not_locked", "the appliance is not locked"),
            Phase::Failed(cause) => {
                Refusal::new(Status::UNAVAILABLE, "failed", ["the appliance has failed: ", cause].concat())
            }
        }
    }

    pub fn unlocked(&self) -> Result<&Unlocked, Refusal> {
        match self {
            Phase::Operational(unlocked) => Ok(unlocked),
            other => Err(other.refusal()),
        }
    }

    pub fn unlocked_mut(&mut self) -> Result<&mut Unlocked, Refusal> {
        match self {
            Phase::Operational(unlocked) => Ok(unlocked),
            other => Err(other.refusal()),
        }
    }
}
