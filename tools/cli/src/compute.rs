//! Calling the routes that take files and answer with one.

use std::cell::Cell;
use std::path::Path;

use anyhow::Result;
use scotopic_client::Key;
use scotopic_protocol::Stats;
use scotopic_protocol::api::{Costs, KeyInfo};
use scotopic_protocol::remote::{Appliance, Failure};
use zeroize::Zeroizing;

use crate::appliance::{ApplianceArgs, Session};
use crate::costs::Summary;
use crate::{files, output};

#[derive(clap::Args)]
pub struct ComputeArgs {
    /// Print the counts as the last line of standard error
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    pub appliance: ApplianceArgs,
}

/// Where work on plaintexts or with a private key runs.
#[derive(clap::Args)]
pub struct PlaceArgs {
    /// Work here, not in constant time, so that no appliance sees a secret [default with --appliance]
    #[arg(long, conflicts_with_all = ["emulator", "stats"])]
    on_host: bool,
    /// Send the values and the key to --appliance, which then sees them
    #[arg(long, conflicts_with = "on_host")]
    on_appliance: bool,
}

impl PlaceArgs {
    /// A secret leaves this host only if the user said so, as naming a stored key does. A private appliance is here.
    pub fn is_host(&self, compute: &ComputeArgs, key: Option<&Path>) -> Result<bool> {
        if self.on_host || self.on_appliance || compute.appliance.appliance.is_none() {
            return Ok(self.on_host);
        } else if key.map(|key| compute.appliance.stored_key(key)).transpose()?.flatten().is_some() {
            return Ok(false);
        }
        output::note("note: this runs on the host, so that the appliance sees no secret; --on-appliance sends them");
        Ok(true)
    }
}

/// What `--key` stood for.
pub enum KeySource {
    Stored(String),
    File(Zeroizing<Vec<u8>>),
}

impl KeySource {
    /// Reads `--key`. If it is a file, `to_binary` checks it and gives the form that the appliance takes.
    pub fn read(
        appliance: &ApplianceArgs,
        argument: &Path,
        to_binary: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<KeySource> {
        Ok(match appliance.stored_key(argument)? {
            Some(name) => KeySource::Stored(name.into()),
            None => KeySource::File(files::parse(argument, to_binary)?.into()),
        })
    }

    pub fn key(&self) -> Key<'_> {
        match self {
            KeySource::Stored(name) => Key::Stored(name),
            KeySource::File(file) => Key::File(file),
        }
    }
}

impl ComputeArgs {
    /// As [`KeySource::read`].
    pub fn key(&self, argument: &Path, to_binary: impl FnOnce(&[u8]) -> Result<Vec<u8>>) -> Result<KeySource> {
        KeySource::read(&self.appliance, argument, to_binary)
    }

    /// Reaches the appliance for `work`, which also writes the results. The counts of all its calls come last.
    pub fn run(&self, work: impl FnOnce(&Calls) -> Result<()>) -> Result<()> {
        let calls = Calls { session: self.appliance.connect()?, spent: Cell::default(), is_timed: self.stats };
        work(&calls)?;
        let Calls { session, spent, .. } = calls;
        // Its log ends here.
        drop(session);
        let Some(Spent { work, setup, network, request_ms, constant_time }) = spent.into_inner().filter(|_| self.stats)
        else {
            return Ok(());
        };
        output::note(format_args!("counted apart, key files: {}", serde_json::to_string(&setup)?));
        network.inspect(|count| output::note(format_args!("counted apart, TCP and TLS: {count} instructions")));
        output::note(Summary { stats: work, request_ms, curve: None, constant_time });
        Ok(())
    }
}

struct Spent {
    work: Stats,
    setup: Stats,
    network: Option<u64>,
    request_ms: Option<f64>,
    constant_time: bool,
}

/// An appliance, and the sum of what it has spent.
pub struct Calls {
    pub session: Session,
    spent: Cell<Option<Spent>>,
    is_timed: bool,
}

impl Calls {
    /// As [`scotopic_client::Client::compute`].
    pub fn compute(
        &self,
        route: &str,
        key: Option<Key>,
        options: &[(&str, &str)],
        files: &[&[u8]],
    ) -> Result<Zeroizing<Vec<u8>>> {
        let reply = self.session.call(|client| client.compute(route, key, options, files))?;
        let request_ms = if self.is_timed { self.session.call(|client| client.timing())?.request_ms } else { None };
        let Costs { stats, setup, network_instructions: network, constant_time } = reply.costs;
        let own = Spent { work: stats, setup, network, request_ms, constant_time };
        self.spent.set(self.spent.take().into_iter().chain([own]).reduce(|before, now| Spent {
            work: before.work + now.work,
            setup: before.setup + now.setup,
            network: before.network.zip(now.network).map(|(before, now)| before.saturating_add(now)),
            request_ms: before.request_ms.zip(now.request_ms).map(|(before, now)| before + now),
            constant_time: before.constant_time && now.constant_time,
        }));
        Ok(reply.file)
    }
}

impl Appliance for Calls {
    fn call(
        &self,
        route: &str,
        key: Option<Key>,
        options: &[(&str, &str)],
        files: &[&[u8]],
    ) -> Result<Zeroizing<Vec<u8>>, Failure> {
        Ok(self.compute(route, key, options, files)?)
    }

    fn stored_keys(&self) -> Result<Vec<KeyInfo>, Failure> {
        Ok(self.session.call(|client| client.keys())?)
    }
}
