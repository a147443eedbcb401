//! `scotopic serve`.

use std::fs::DirBuilder;
use std::net::SocketAddr;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use scotopic_emulator::{Appliance, Options};

use crate::access::Served;
use crate::appliance::EmulatorArgs;
use crate::arguments::InsecureArgs;
use crate::{files, interrupt, output, secrets};

#[derive(clap::Args)]
pub struct Args {
    /// A loopback address; port 0 picks a free port
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8443")]
    listen: SocketAddr,
    /// Boot, locked, from an image that `scotopic provision` wrote [default: a new, unlocked card
    /// that ends with the command]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["table", "insecure"])]
    card: Option<PathBuf>,
    /// The eFUSEs that the card is sealed to [default: those of this user's emulators]
    #[arg(long, value_name = "FILE", requires = "card")]
    efuses: Option<PathBuf>,
    #[command(flatten)]
    consent: InsecureArgs,
    #[command(flatten)]
    emulator: EmulatorArgs,
}

/// Prints the appliance's URL once it answers and holds its tables.
pub fn run(Args { listen, card, efuses, consent, emulator }: Args) -> Result<()> {
    let options = Options { listen, card, efuses, insecure: consent.insecure, ..Options::default() };
    let session = emulator.start_with(options, None, None)?;
    let appliance = session.into_private().context("no appliance was started")?;
    let served = Served::at(appliance.address()).context("set HOME or XDG_STATE_HOME, where the token can be kept")?;
    let outcome = publish(&served, &appliance).and_then(|()| {
        output::note(format_args!("serving on the {} engine; Ctrl-C stops it", emulator.engine));
        output::print(appliance.url())?;
        Err(appliance.wait()).context("the appliance stopped")
    });
    served.remove();
    outcome
}

fn publish(served: &Served, appliance: &Appliance) -> Result<()> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(served.folder());
    made.with_context(|| format!("cannot make {}", files::name(served.folder())))?;
    // This command has the address, so any files for it are a dead appliance's.
    served.remove();
    let access = appliance.access();
    for (what, path, text) in [
        ("certificate", served.ca(), Some(access.certificates.trim_end())),
        ("administrator's token", served.token(), access.token.as_ref().map(|token| token.as_str())),
        ("passphrase", served.passphrase(), appliance.passphrase()),
    ] {
        let Some(text) = text else { continue };
        interrupt::temporary_files().push(path.clone());
        secrets::write(&path, text)?;
        output::note(format_args!("{what}: {}", files::name(&path)));
    }
    Ok(())
}
