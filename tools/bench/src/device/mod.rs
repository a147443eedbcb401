//! What a task runs on.

mod local;
mod remote;

use anyhow::Result;
pub use local::Local;
pub use remote::Remote;
use scotopic_protocol::Counts;
use scotopic_schemes::qf::{Ciphertext, KeySet};

use crate::Computation;

/// The cost of one request.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub counts: Counts,
    pub network_instructions: Option<u64>,
    pub multiplier_slots: Option<u64>,
    /// How long a constant-time reply waited for its deadline.
    pub wait_ms: Option<f64>,
}

impl Cost {
    fn of(counts: Counts) -> Cost {
        Cost { counts, network_instructions: None, multiplier_slots: None, wait_ms: None }
    }
}

/// An appliance.
pub trait Device {
    fn engine(&self) -> &str;

    /// The last request's counts at the start of each job, and at its end.
    fn timeline(&self) -> &[Counts];

    /// Loads the keys with which [`Device::decrypt`] decrypts.
    fn load_keys(&mut self, set: &KeySet) -> Result<Counts>;

    fn unload_keys(&mut self) -> Result<()>;

    fn decrypt(&mut self, ciphertext: &Ciphertext) -> Result<(Vec<i64>, Cost)>;

    fn pairings(&mut self, file: &[u8]) -> Result<(Vec<Vec<u8>>, Cost)>;

    /// The reply, its cost, and the cost of loading the key.
    fn compute(&mut self, computation: &Computation) -> Result<(Vec<u8>, Cost, Counts)>;

    /// Builds a table for the paper's curve on the cores, in place of the one that it has.
    fn build_table(&mut self, bits: u32) -> Result<Cost>;
}
