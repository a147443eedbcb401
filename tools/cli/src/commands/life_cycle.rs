//! `scotopic status`, `unlock`, `lock`, `passphrase` and `settings`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use scotopic_client::Client;
use scotopic_protocol::admin::Settings;

use crate::fleet::{Fleet, One};
use crate::secrets::{self, UnlockArgs};
use crate::{arguments, output, tables};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print each appliance's state; fails unless all are operational
    Status(Fleet),
    /// Unlock appliances, and give them fresh entropy and the time
    Unlock {
        #[command(flatten)]
        passphrase: UnlockArgs,
        #[command(flatten)]
        fleet: Fleet,
    },
    /// Make appliances forget their keys and credentials until they are unlocked
    Lock(Fleet),
    /// Change the passphrase that unlocks an appliance
    Passphrase {
        #[command(flatten)]
        passphrase: UnlockArgs,
        /// The new passphrase, on one line [default: ask for it]
        #[arg(long, value_name = "FILE")]
        new_passphrase_file: Option<PathBuf>,
        #[command(flatten)]
        appliance: One,
    },
    /// Print an appliance's settings as JSON, after changing those that are given
    Settings {
        /// The most giant steps that a request's keys may call for together
        #[arg(long, value_name = "STEPS", value_parser = steps)]
        search_steps: Option<u32>,
        #[command(flatten)]
        appliance: One,
    },
}

fn steps(text: &str) -> Result<u32, &'static str> {
    arguments::bound(text)?.try_into().map_err(|_| "it must be below 2^32")
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Status(fleet) => fleet.clients()?.each(status),
        Command::Unlock { passphrase, fleet } => {
            let (clients, passphrase) = (fleet.clients()?, passphrase.read()?);
            clients.each(|client| match tables::with_progress(client, || client.unlock(&passphrase)) {
                Err(scotopic_client::Error::Refused { code, .. }) if code == "not_locked" => {
                    output::note(format_args!(
                        "note: {} was not locked, and did not check the passphrase",
                        client.url()
                    ));
                    Ok(())
                }
                outcome => outcome,
            })
        }
        Command::Lock(fleet) => fleet.clients()?.each(|client| match client.lock() {
            Err(scotopic_client::Error::Refused { code, .. }) if code == "locked" => Ok(()),
            outcome => outcome,
        }),
        Command::Passphrase { passphrase, new_passphrase_file, appliance } => {
            let (client, old) = (appliance.client()?, passphrase.read()?);
            let new = secrets::new_passphrase(new_passphrase_file.as_ref(), "--new-passphrase-file", "New passphrase")?;
            Ok(client.change_passphrase(&old, &new)?)
        }
        Command::Settings { search_steps, appliance } => {
            let client = appliance.client()?;
            let settings = match search_steps {
                Some(search_steps) => client.put_settings(&Settings { search_steps })?,
                None => client.settings()?,
            };
            output::print(serde_json::to_string(&settings)?)
        }
    }
}

fn status(client: &Client) -> Result<()> {
    let health = client.health()?;
    output::row(&[client.url(), health.state.name()])?;
    match health.error {
        Some(error) => bail!("{}", error.message.escape_debug()),
        None => Ok(()),
    }
}
