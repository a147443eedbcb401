//! What a task runs on.

mod local;
mod remote;

use anyhow::Result;
pub use local::Local;
pub use remote::Remote;
use scotopic_protocol::api::Output;
use scotopic_protocol::{Counts, Engine};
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
    /// What the client waited, by the emulator's one clock.
    pub request_ms: Option<f64>,
    /// Whether a scheme's route said that it ran in constant time.
    pub constant_time: bool,
}

impl Cost {
    fn of(counts: Counts) -> Cost {
        Cost {
            counts,
            network_instructions: None,
            multiplier_slots: None,
            wait_ms: None,
            request_ms: None,
            constant_time: false,
        }
    }
}

/// An appliance.
pub trait Device {
    fn engine(&self) -> Engine<'_>;

    /// Makes sure that later decryptions have a [timeline](Self::timeline).
    fn keep_timelines(&mut self) {}

    /// The last request's counts at the start of each job, and at its end.
    fn timeline(&self) -> &[Counts];

    /// Loads the keys with which [`Device::decrypt`] decrypts.
    fn load_keys(&mut self, set: &KeySet, output: Output) -> Result<Counts>;

    fn unload_keys(&mut self) -> Result<()>;

    /// Gives what the keys [reveal](crate::inputs::revealed).
    fn decrypt(&mut self, ciphertext: &Ciphertext) -> Result<(Vec<i64>, Cost)>;

    /// Has several clients decrypt these between them, on a device whose clock sees the wire. Gives what each
    /// revealed, and the steady number of requests a second.
    fn decrypt_at_once(&mut self, _ciphertexts: &[&Ciphertext]) -> Result<Option<(Vec<Vec<i64>>, f64)>> {
        Ok(None)
    }

    fn pairings(&mut self, file: &[u8]) -> Result<(Vec<Vec<u8>>, Cost)>;

    /// The reply, its cost, and the cost of loading the key.
    fn compute(&mut self, computation: &Computation) -> Result<(Vec<u8>, Cost, Counts)>;

    /// The same, after any request that [comes first](Computation::after).
    fn prepare_and_compute(&mut self, computation: &Computation) -> Result<(Vec<u8>, Cost, Counts)> {
        let mut files = computation.files.clone();
        if let Some(route) = computation.after {
            files = vec![self.compute(&Computation { route, key: None, ..computation.clone() })?.0];
        }
        self.compute(&Computation { files, ..computation.clone() })
    }

    /// Builds a table for the paper's curve on the cores, in place of the one that it has.
    fn build_table(&mut self, bits: u32) -> Result<Cost>;
}
