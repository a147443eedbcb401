//! An appliance behind its HTTP API.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, bail};
use scotopic_appliance::limits::MAX_KEY_BODY_BYTES;
use scotopic_client::{Client, Key, Revealed};
use scotopic_protocol::api::{Health, Output, SetPolicy};
use scotopic_protocol::{Counts, Stats};
use scotopic_quadratic::table::MAX_FINGERPRINT_BITS;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, FunctionKey, KeySet};

use crate::{Computation, Cost, Device};

/// Those who share the appliance, when its rate is measured.
const CLIENTS: usize = 4;
/// As an operator might give a set of labels.
const QUOTA: u32 = 100_000;

/// Keys get random names, so that they replace none of the appliance's own.
#[derive(Debug)]
pub struct Remote<'a> {
    client: &'a Client,
    health: Health,
    names: Vec<String>,
    /// In their place, for keys that come with a projection or give a label.
    set: Option<String>,
    wants_timeline: bool,
    timeline: Vec<Counts>,
}

impl<'a> Remote<'a> {
    pub fn new(client: &'a Client) -> Result<Self> {
        let health = client.health()?;
        Ok(Remote { client, health, names: Vec::new(), set: None, wants_timeline: false, timeline: Vec::new() })
    }

    fn cost(&mut self, stats: Stats, timeline: Option<Vec<Stats>>, network_instructions: Option<u64>) -> Result<Cost> {
        self.timeline = timeline.iter().flatten().chain([&stats]).map(Stats::counts).collect();
        Ok(Cost { network_instructions, request_ms: self.client.timing()?.request_ms, ..Cost::of(stats.counts()) })
    }
}

impl Device for Remote<'_> {
    fn engine(&self) -> scotopic_protocol::Engine<'_> {
        self.health.engine()
    }

    fn keep_timelines(&mut self) {
        self.wants_timeline = true;
    }

    fn timeline(&self) -> &[Counts] {
        &self.timeline
    }

    fn load_keys(&mut self, set: &KeySet, output: Output) -> Result<Counts> {
        let run: u32 = rand::random();
        if set.projection.is_some() || output == Output::Label {
            let (name, policy) =
                (format!("bench-{run:08x}"), SetPolicy { output, quota: (output == Output::Label).then_some(QUOTA) });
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
                Some(Revealed::Label(label)) => {
                    let timing = self.client.timing()?;
                    let counts = timing.stats.context("the appliance gave no counts for a label")?.counts();
                    return Ok((vec![label as i64], Cost { request_ms: timing.request_ms, ..Cost::of(counts) }));
                }
                None if self.wants_timeline => self.client.with_timeline().decrypt(&keys, ciphertext.as_bytes())?,
                None => self.client.decrypt(&keys, ciphertext.as_bytes())?,
            };
        let cost = self.cost(reply.stats, reply.timeline, reply.network_instructions)?;
        Ok((reply.results, Cost { wait_ms: reply.hold.map(|hold| hold.wait_ms), ..cost }))
    }

    fn decrypt_at_once(&mut self, ciphertexts: &[&Ciphertext]) -> Result<Option<(Vec<Vec<i64>>, f64)>> {
        let (Some(set), Some(_)) = (&self.set, self.client.timing()?.ended_ms) else { return Ok(None) };
        let clients = [(); CLIENTS].map(|()| self.client.with_own_connections());
        clients.iter().try_for_each(|client| client.health().map(drop))?;
        let next = AtomicUsize::new(0);
        let work = |client: &Client| -> Result<Vec<_>> {
            let own = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&index| index < ciphertexts.len());
            own.map(|index| {
                let Revealed::Label(label) = client.decrypt_set(set, ciphertexts[index].as_bytes())? else {
                    bail!("the set gave no label")
                };
                Ok((index, label as i64, client.timing()?.ended_ms.context("a request has no time")?))
            })
            .collect()
        };
        let replies = thread::scope(|scope| {
            let threads = clients.each_ref().map(|client| scope.spawn(|| work(client)));
            threads
                .into_iter()
                .map(|thread| thread.join().expect("a client does not panic"))
                .collect::<Result<Vec<_>>>()
        });
        let mut replies = replies?.concat();
        replies.sort_by(|a, b| a.2.total_cmp(&b.2));
        // Each of these replies is followed by a new request. After them, the wire falls idle.
        let steady = replies.len().checked_sub(CLIENTS).filter(|&steady| steady > 0).context("too few requests")?;
        let per_second = 1e3 * steady as f64 / (replies[steady].2 - replies[0].2);
        replies.sort_by_key(|&(index, ..)| index);
        Ok(Some((replies.into_iter().map(|(_, label, _)| vec![label]).collect(), per_second)))
    }

    fn pairings(&mut self, file: &[u8]) -> Result<(Vec<Vec<u8>>, Cost)> {
        let reply = self.client.pairings(file)?;
        Ok((reply.results, self.cost(reply.stats, reply.timeline, reply.network_instructions)?))
    }

    fn compute(&mut self, computation: &Computation) -> Result<(Vec<u8>, Cost, Counts)> {
        let Computation { route, key, options, files, .. } = computation;
        let name = format!("bench-{:08x}", rand::random::<u32>());
        let stored = key.as_ref().filter(|key| key.len() <= MAX_KEY_BODY_BYTES);
        let loading = stored.map(|key| self.client.put_key(&name, key)).transpose()?;
        self.names.extend(stored.map(|_| name.clone()));
        let files: Vec<_> = files.iter().map(Vec::as_slice).collect();
        let key = stored.map(|_| Key::Stored(&name)).or(key.as_deref().map(Key::File));
        let reply = self.client.compute(route, key, options, &files)?;
        let loading = loading.map_or(reply.costs.setup.counts(), |reply| reply.stats.counts());
        let cost = self.cost(reply.costs.stats, None, reply.costs.network_instructions)?;
        let cost = Cost { constant_time: reply.costs.constant_time, ..cost };
        self.unload_keys()?;
        Ok((reply.file.to_vec(), cost, loading))
    }

    fn build_table(&mut self, bits: u32) -> Result<Cost> {
        let reply = self.client.build_table(Curve::PAPER.name(), bits, MAX_FINGERPRINT_BITS)?;
        self.cost(reply.stats, reply.timeline, None)
    }
}

/// A task that failed half-way leaves no keys behind.
impl Drop for Remote<'_> {
    fn drop(&mut self) {
        // The failure that led here is the one to report.
        let _ = self.unload_keys();
    }
}
