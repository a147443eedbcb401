//! An appliance behind its HTTP API.

use scotopic_appliance::table::MAX_FINGERPRINT_BITS;
use scotopic_client::{Client, Key};
use scotopic_protocol::Counts;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Ciphertext, FunctionKey};

use crate::{Cost, Device, Error};

/// Keys get random names, so that they replace none of the appliance's own.
#[derive(Debug)]
pub struct Remote<'a> {
    client: &'a Client,
    engine: String,
    names: Vec<String>,
}

impl<'a> Remote<'a> {
    pub fn new(client: &'a Client) -> Result<Self, Error> {
        Ok(Remote { client, engine: client.health()?.engine, names: Vec::new() })
    }
}

impl Device for Remote<'_> {
    fn engine(&self) -> &str {
        &self.engine
    }

    fn load_keys(&mut self, keys: &[FunctionKey]) -> Result<Counts, Error> {
        let run: u32 = rand::random();
        let load = |key: &FunctionKey| {
            let name = format!("bench-{run:08x}-{}", self.names.len());
            let reply = self.client.put_key(&name, key.as_bytes())?;
            self.names.push(name);
            Ok(reply.stats.counts())
        };
        keys.iter().map(load).sum()
    }

    fn unload_keys(&mut self) -> Result<(), Error> {
        Ok(self.names.drain(..).try_for_each(|name| self.client.delete_key(&name))?)
    }

    fn decrypt(&mut self, ciphertext: &Ciphertext) -> Result<(Vec<i64>, Cost), Error> {
        let keys: Vec<_> = self.names.iter().map(|name| Key::Stored(name)).collect();
        let reply = self.client.decrypt(&keys, ciphertext.as_bytes())?;
        let (network_instructions, wait_ms) = (reply.network_instructions, reply.hold.map(|hold| hold.wait_ms));
        Ok((reply.results, Cost { network_instructions, wait_ms, ..Cost::of(reply.stats.counts()) }))
    }

    fn pairings(&mut self, file: &[u8]) -> Result<(Vec<Vec<u8>>, Cost), Error> {
        let reply = self.client.pairings(file)?;
        Ok((reply.results, Cost { network_instructions: reply.network_instructions, ..Cost::of(reply.stats.counts()) }))
    }

    fn build_table(&mut self, bits: u32) -> Result<Cost, Error> {
        Ok(Cost::of(self.client.build_table(Curve::default().name(), bits, MAX_FINGERPRINT_BITS)?.stats.counts()))
    }
}

/// A task that failed half-way leaves no keys behind.
impl Drop for Remote<'_> {
    fn drop(&mut self) {
        // The failure that led here is the one to report.
        let _ = self.unload_keys();
    }
}
