//! Naming appliances that already run, for the commands that administer them.

use anyhow::{Result, ensure};
use scotopic_client::Client;

use crate::access::AccessArgs;
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Appliance")]
pub struct One {
    /// The appliance's address
    #[arg(long, value_name = "URL")]
    appliance: String,
    #[command(flatten)]
    pub access: AccessArgs,
}

impl One {
    pub fn client(&self) -> Result<Client> {
        self.access.client(&self.appliance)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Appliances")]
pub struct Fleet {
    /// An appliance's address; give it once for each
    #[arg(long = "appliance", value_name = "URL", required = true)]
    appliances: Vec<String>,
    #[command(flatten)]
    access: AccessArgs,
}

impl Fleet {
    /// Checks every address and file, and does not connect yet.
    pub fn clients(&self) -> Result<Clients> {
        self.appliances.iter().map(|url| self.access.client(url)).collect::<Result<_>>().map(Clients)
    }
}

/// Something that appliances store under a name.
#[derive(clap::Args)]
pub struct Named {
    #[arg(value_parser = crate::arguments::name)]
    name: String,
    #[command(flatten)]
    fleet: Fleet,
}

impl Named {
    pub fn each<T, E: Into<anyhow::Error>>(&self, act: impl Fn(&Client, &str) -> Result<T, E>) -> Result<()> {
        self.fleet.clients()?.each(|client| act(client, &self.name))
    }
}

pub struct Clients(Vec<Client>);

impl Clients {
    /// Goes on past an appliance that fails, so that running the command again finishes the job.
    pub fn each<T, E: Into<anyhow::Error>>(&self, mut act: impl FnMut(&Client) -> Result<T, E>) -> Result<()> {
        if let [only] = &self.0[..] {
            return act(only).map(drop).map_err(Into::into);
        }
        let mut failed = Vec::new();
        for client in &self.0 {
            if let Err(error) = act(client) {
                output::note(format_args!("error: {}: {:#}", client.url(), error.into()));
                failed.push(client.url());
            }
        }
        ensure!(failed.is_empty(), "{} of {} appliances failed: {}", failed.len(), self.0.len(), failed.join(", "));
        Ok(())
    }
}
