//! The routes of the HTTP API, which `docs/api.md` and `docs/openapi.yaml` describe.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used))]

mod access;
mod audit;
mod backup;
mod body;
mod compute;
mod credentials;
mod decrypt;
mod exchange;
mod holdings;
mod keys;
mod label;
mod life_cycle;
mod metrics;
mod packs;
mod pairings;
mod provision;
mod refusals;
mod results;
mod rounds;
mod route;
mod sealed;
mod sets;
mod tables;
mod throttle;
mod timeline;

use alloc::boxed::Box;
use alloc::string::{String, ToString};

use scotopic_store::{Store, Vault};

use crate::Accelerator;
use crate::budget::Budget;
use crate::fabric::Fabric;
use crate::http::{Refusal, Status};
pub use exchange::Exchange;
use holdings::Holdings;
use metrics::Metrics;
pub use provision::{ProvisionError, provision};
use throttle::Throttle;

/// Bytes in a body of keys, ciphertexts or pairs.
pub const MAX_BODY_BYTES: usize = 8 << 20;
/// YASHE's largest evaluation key is 8 MiB and a header.
pub const MAX_KEY_BODY_BYTES: usize = 9 << 20;
/// Bytes in a body of JSON.
pub const MAX_JSON_BYTES: usize = 64 << 10;
/// Keys that are stored at once, those in sets included.
pub const MAX_STORED_KEYS: usize = 1024;
/// Memory for the stored keys, and again for the keys that one request brings.
pub const MAX_KEY_BYTES: usize = 128 << 20;
/// Memory for the large bodies and replies of all requests together, and the keys that they bring.
pub const MAX_REQUEST_BYTES: usize = 256 << 20;
pub const MAX_PACKS: usize = 16;
pub const MAX_CREDENTIALS: usize = 256;
/// Keys and sets in one credential's grants.
pub const MAX_GRANTS: usize = 256;
/// Entries at which the audit log is full.
pub const MAX_AUDIT_ENTRIES: u64 = 4096;
/// Requests that are past their first slice. The other connections stay free for short ones.
pub const MAX_LONG_REQUESTS: usize = 32;
/// A request that spends quota must be sure of its place first, so it has a few more to choose from.
const MAX_RUNNING_REQUESTS: usize = 48;

pub struct Service<F> {
    accelerator: Accelerator<F>,
    store: Store,
    phase: Phase,
    /// Counts changes to the phase and the holdings, so that a request under way can notice one.
    revision: u64,
    throttle: Throttle,
    metrics: Metrics,
    request_memory: Budget,
    running: Budget,
    /// For a table's upload, an unlock or a restore, each of which takes much memory.
    sole_turn: Budget,
}

enum Phase {
    Locked,
    Operational(Box<Unlocked>),
    /// With the cause. Only a restart ends it.
    Failed(String),
}

/// All that locking forgets.
struct Unlocked {
    vault: Vault,
    holdings: Holdings,
    /// When the appliance started, in seconds since 1970.
    started: Option<u64>,
}

impl Phase {
    /// For a request that needs another phase.
    fn refusal(&self) -> Refusal {
        match self {
            Phase::Locked => Refusal::new(Status::UNAVAILABLE, "locked", "the appliance is locked"),
            Phase::Operational(_) => Refusal::new(Status::CONFLICT, "not_locked", "the appliance is not locked"),
            Phase::Failed(cause) => {
                Refusal::new(Status::UNAVAILABLE, "failed", ["the appliance has failed: ", cause].concat())
            }
        }
    }

    fn unlocked(&self) -> Result<&Unlocked, Refusal> {
        match self {
            Phase::Operational(unlocked) => Ok(unlocked),
            other => Err(other.refusal()),
        }
    }

    fn unlocked_mut(&mut self) -> Result<&mut Unlocked, Refusal> {
        match self {
            Phase::Operational(unlocked) => Ok(unlocked),
            other => Err(other.refusal()),
        }
    }

    fn holdings(&self) -> Result<&Holdings, Refusal> {
        Ok(&self.unlocked()?.holdings)
    }
}

impl<F: Fabric> Service<F> {
    /// Starts locked, or failed if the fabric does not pass its self-test. `heap_bytes` tells the
    /// metrics how much memory is in use, on a machine that knows.
    pub fn new(mut accelerator: Accelerator<F>, store: Store, heap_bytes: Option<fn() -> usize>) -> Self {
        Self {
            phase: accelerator.self_test().map_or_else(|error| Phase::Failed(error.to_string()), |()| Phase::Locked),
            accelerator,
            store,
            revision: 0,
            throttle: Throttle::default(),
            metrics: Metrics::new(heap_bytes),
            request_memory: Budget::new(MAX_REQUEST_BYTES),
            running: Budget::new(MAX_RUNNING_REQUESTS),
            sole_turn: Budget::new(1),
        }
    }

    /// Why the appliance has failed, if it has.
    pub fn failure(&self) -> Option<&str> {
        match &self.phase {
            Phase::Failed(cause) => Some(cause),
            _ => None,
        }
    }

    fn enter(&mut self, phase: Phase) {
        (self.phase, self.revision) = (phase, self.revision + 1);
    }
}
