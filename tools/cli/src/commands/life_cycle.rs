//! `scotopic status`, `unlock`, `lock`, `restart`, `passphrase`, `settings`, `network` and `noise`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use scotopic_client::{Client, Consent};
use scotopic_protocol::admin::Settings;
use scotopic_protocol::identity::{KeySource, Network};

use crate::files::Output;
use crate::fleet::{Fleet, One};
use crate::identity::{NetworkArgs, address_text, mac_text};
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
        /// Unlock a card that you have put back, though a later state of it has been seen
        #[arg(long)]
        accept_older_card: bool,
        /// The board's key to seal a card to, if it is sealed to none yet
        #[arg(long, value_name = "SOURCE", value_parser = arguments::one_of(&KeySource::ALL, KeySource::name))]
        device_key: Option<KeySource>,
        #[command(flatten)]
        fleet: Fleet,
    },
    /// Make appliances forget their keys and credentials until they are unlocked
    Lock(Fleet),
    /// Restart appliances, which come back locked
    Restart(Fleet),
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
    /// Print an appliance's Ethernet address, IP address and gateway, after changing them for its next start
    Network {
        #[command(flatten)]
        network: NetworkArgs,
        /// Take an address from DHCP
        #[arg(long, conflicts_with = "address")]
        dhcp: bool,
        #[command(flatten)]
        appliance: One,
    },
    /// Save raw samples of an appliance's noise source, a byte each, for NIST's SP 800-90B estimator
    Noise {
        #[arg(long, value_name = "N", default_value_t = 1_000_000)]
        samples: usize,
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// Replace the output if it exists
        #[arg(long)]
        force: bool,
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
        Command::Unlock { passphrase, accept_older_card, device_key, fleet } => {
            let consent = Consent { accept_older: accept_older_card, device_key };
            let (clients, passphrase) = (fleet.clients()?, passphrase.read()?);
            clients.each(|client| match tables::with_progress(client, || client.unlock_with(&passphrase, consent)) {
                Err(scotopic_client::Error::Refused { code, .. }) if code == "not_locked" => {
                    output::note(format_args!(
                        "note: {} was not locked, and did not check the passphrase",
                        client.url()
                    ));
                    Ok(())
                }
                outcome => outcome.map(|()| advise(client)),
            })
        }
        Command::Restart(fleet) => fleet.clients()?.each(Client::restart),
        Command::Network { network, dhcp, appliance } => change_network(&appliance.client()?, &network, dhcp),
        Command::Noise { samples, output, force, appliance } => {
            let output = Output::new(&output, force)?.binary()?;
            output.write(&appliance.client()?.noise(samples)?)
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

/// Unlocking needs no token, so this may learn nothing.
fn advise(client: &Client) {
    if client.has_token() && client.certificate().is_ok_and(|certificate| certificate.key_exposed) {
        let advice = "has lain on its card in the clear; replace it with `scotopic certificate renew` or `request`";
        output::note(format_args!("warning: the TLS key of {} {advice}", client.url()));
    }
}

fn change_network(client: &Client, changes: &NetworkArgs, dhcp: bool) -> Result<()> {
    let old = client.network()?;
    let new =
        Network { mac: changes.mac.unwrap_or(old.mac), address: changes.address().or(old.address.filter(|_| !dhcp)) };
    if new != old {
        client.put_network(&new)?;
        output::note("note: this takes effect after `scotopic restart`, and the certificate must name a new address");
    }
    let gateway = new.address.and_then(|own| own.gateway).map_or("-".into(), |gateway| gateway.to_string());
    output::row(&[&mac_text(new.mac), &address_text(new.address), &gateway])
}

fn status(client: &Client) -> Result<()> {
    let health = client.health()?;
    output::row(&[client.url(), health.state.name()])?;
    match health.error {
        Some(error) => bail!("{}", error.message.escape_debug()),
        None => Ok(()),
    }
}
