//! `scotopic serve`.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};

use crate::appliance::EmulatorArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A loopback address; port 0 picks a free port
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    #[command(flatten)]
    emulator: EmulatorArgs,
}

/// Prints the appliance's URL once it answers and holds its tables.
pub fn run(args: Args) -> Result<()> {
    ensure!(
        args.listen.ip().is_loopback(),
        "--listen must be a loopback address, because the API has neither TLS nor credentials"
    );
    let session = args.emulator.start(Some(args.listen), None, None)?;
    output::note(format_args!("serving on the {} engine; Ctrl-C stops it", args.emulator.engine));
    output::print(session.url())?;
    let appliance = session.into_private().context("no appliance was started")?;
    Err(appliance.wait()).context("the appliance stopped")
}
