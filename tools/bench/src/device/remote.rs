//! An appliance behind its HTTP API.

use anyhow::Result;
use scotopic_client::{Client, Key, Revealed};
use scotopic_protocol::api::{Output, SetPolicy};
use scotopic_protocol::{Counts, Stats};
use scotopic_quadratic::table::MAX_FINGERPRINT_BITS;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, FunctionKey, KeySet};

use crate::{Computation, Cost, Device};

/// Keys get random names, so that they replace none of the appliance's own.
#[derive(Debug)]
pub struct Remote<'a> {
    client: &'a Client,
    engine: String,
    names: Vec<String>,
    /// In their place, for keys that come with a projection.
    set: Option<String>,
    timeline: Vec<Counts>,
}

impl<'a> Remote<'a> {
    pub fn new(client: &'a Client) -> Result<Self> {
        Ok(Remote { client, engine: client.health()?.engine, names: Vec::new(), set: None, timeline: Vec::new() })
    }

    fn cost(&mut self, stats: Stats, timeline: Option<Vec<Stats>>, network_instructions: Option<u64>) -> Cost {
        self.timeline = timeline.iter().flatten().chain([&stats]).map(Stats::counts).collect();
        Cost { network_instructions, ..Cost::of(stats.counts()) }
    }
}

impl Device for Remote<'_> {
    fn engine(&self) -> &str {
        &self.engine
    }

    fn timeline(&self) -> &[Counts] {
        &self.timeline
    }

    fn load_keys(&mut self, set: &KeySet) -> Result<Counts> {
        let run: u32 = rand::random();
        if set.projection.is_some() {
            let (name, policy) = (format!("bench-{run:08x}"), SetPolicy { output: Output::Scores, quota: None });
            let reply = self.client.put_set(&name, &set.files(), policy)?;
            self.set = Some(name);
            return Ok(reply.stats.counts());
        }
        let load = |key: &FunctionKey| {
            let name = format!("bench-{run:08x}-{}", self.names.len());
            let reply = self.client.put_key(&name, key.as_bytes())?;
            self.names.push(name);
            Ok(reply.stats.counts())
        };
        set.keys.iter().map(load).sum()
    }

    fn unload_keys(&mut self) -> Result<()> {
        self.set.take().map(|name| self.client.delete_set(&name)).transpose()?;
        Ok(self.names.drain(..).try_for_each(|name| self.client.delete_key(&name))?)
    }

    fn decrypt(&mut self, ciphertext: &Ciphertext) -> Result<(Vec<i64>, Cost)> {
        let keys: Vec<_> = self.names.iter().map(|name| Key::Stored(name)).collect();
        let reply =
            match self.set.as_ref().map(|name| self.client.decrypt_set(name, ciphertext.as_bytes())).transpose()? {
                Some(Revealed::Scores(reply)) => reply.complete()?,
                Some(Revealed::Label(_)) => anyhow::bail!("the appliance gave a label in place of scores"),
                None => self.client.decrypt(&keys, ciphertext.as_bytes())?,
            };
        let cost = self.cost(reply.stats, reply.timeline, reply.network_instructions);
        Ok((reply.results, Cost { wait_ms: reply.hold.map(|hold| hold.wait_ms), ..cost }))
    }

    fn pairings(&mut self, file: &[u8]) -> Result<(Vec<Vec<u8>>, Cost)> {
        let reply = self.client.pairings(file)?;
        Ok((reply.results, self.cost(reply.stats, reply.timeline, reply.network_instructions)))
    }

    fn compute(&mut self, computation: &Computation) -> Result<(Vec<u8>, Cost, Counts)> {
        let Computation { route, key, options, files, .. } = computation;
        let name = format!("bench-{:08x}", rand::random::<u32>());
        let loading = key.as_ref().map(|key| self.client.put_key(&name, key)).transpose()?;
        self.names.extend(key.as_ref().map(|_| name.clone()));
        let files: Vec<_> = files.iter().map(Vec::as_slice).collect();
        let reply = self.client.compute(route, key.as_ref().map(|_| Key::Stored(&name)), options, &files)?;
        self.unload_keys()?;
        let cost = self.cost(reply.costs.stats, None, reply.costs.network_instructions);
        Ok((reply.file.to_vec(), cost, loading.map_or(Counts::ZERO, |reply| reply.stats.counts())))
    }

    fn build_table(&mut self, bits: u32) -> Result<Cost> {
        let reply = self.client.build_table(Curve::default().name(), bits, MAX_FINGERPRINT_BITS)?;
        Ok(self.cost(reply.stats, reply.timeline, None))
    }
}

/// A task that failed half-way leaves no keys behind.
impl Drop for Remote<'_> {
    fn drop(&mut self) {
        // The failure that led here is the one to report.
        let _ = self.unload_keys();
    }
}
