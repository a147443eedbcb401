//! `scotopic backup` and `restore`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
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
        /// Restore even to an appliance that holds keys or sets, which are then lost
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        fleet: Fleet,
    },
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
                let is_free = force || client.keys()?.is_empty() && client.sets()?.is_empty();
                ensure!(is_free, "the appliance holds keys, which a restore would replace; --force allows that");
                Ok(client.restore(&file, &passphrase)?)
            })
        }
    }
}
