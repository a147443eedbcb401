//! `scotopic backup` and `restore`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use scotopic_client::Client;
use scotopic_protocol::admin::Settings;
use scotopic_store::backup::{MAGIC, MAX_FILE_BYTES};

use crate::arguments::OutputArgs;
use crate::files;
use crate::fleet::{Fleet, One};
use crate::secrets::{self, UnlockArgs};

const FLAG: &str = "--backup-passphrase-file";
const PROMPT: &str = "Backup passphrase";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save an appliance's keys, sets, credentials and settings, encrypted
    Backup {
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        passphrase: UnlockArgs,
        /// The passphrase to encrypt the backup under, on one line [default: ask for it]
        #[arg(long, value_name = "FILE")]
        backup_passphrase_file: Option<PathBuf>,
        #[command(flatten)]
        appliance: One,
    },
    /// Replace appliances' keys, sets, credentials and settings with a backup's
    Restore {
        /// A file from `scotopic backup`
        backup: PathBuf,
        /// The backup's passphrase, on one line [default: ask for it]
        #[arg(long, value_name = "FILE")]
        backup_passphrase_file: Option<PathBuf>,
        /// Restore even to an appliance that has keys, sets, packs, other credentials or settings, which are then lost
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        fleet: Fleet,
    },
}

/// What a restore would destroy. The caller's own credential stays.
fn holdings(client: &Client) -> Result<Vec<&'static str>> {
    let kinds = [
        ("keys", !client.keys()?.is_empty()),
        ("sets", !client.sets()?.is_empty()),
        ("packs", !client.packs()?.is_empty()),
        ("credentials", client.credentials()?.len() > 1),
        ("settings", client.settings()? != Settings::default()),
    ];
    Ok(kinds.into_iter().filter_map(|(kind, is_held)| is_held.then_some(kind)).collect())
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Backup { output, passphrase, backup_passphrase_file, appliance } => {
            let (output, client, passphrase) = (output.check()?.secret(), appliance.client()?, passphrase.read()?);
            let backup_passphrase = secrets::new_passphrase(backup_passphrase_file.as_ref(), FLAG, PROMPT)?;
            let backup = client.backup(&passphrase, &backup_passphrase)?;
            ensure!(backup.starts_with(MAGIC), "the reply from {} is not a backup", client.url());
            output.write(&backup)
        }
        Command::Restore { backup, backup_passphrase_file, force, fleet } => {
            let (file, clients) = (files::read(&backup, MAX_FILE_BYTES as u64)?, fleet.clients()?);
            ensure!(file.starts_with(MAGIC), "{} is not a backup", files::name(&backup));
            let passphrase = secrets::passphrase(backup_passphrase_file.as_ref(), FLAG, PROMPT)?;
            clients.each(|client| {
                let lost = if force { Vec::new() } else { holdings(client)? };
                ensure!(
                    lost.is_empty(),
                    "the appliance holds {}, which a restore would replace; --force allows that",
                    lost.join(" and ")
                );
                Ok(client.restore(&file, &passphrase)?)
            })
        }
    }
}
