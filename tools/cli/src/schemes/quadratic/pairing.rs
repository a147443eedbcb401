//! `scotopic pairing`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use scotopic_check::Pack;
use scotopic_protocol::PairsView;
use scotopic_schemes::{Curve, pairs};

use crate::appliance::ApplianceArgs;
use crate::{files, output};

#[derive(clap::Args)]
pub struct Args {
    /// Pairs of points: JSON, a pairs file, or with --curve the hex that Ethereum's precompiles take
    pairs: PathBuf,
    /// Print only whether the product of the pairings is one: true or false
    #[arg(long)]
    check: bool,
    /// The curve of hex input
    #[arg(long, value_name = "NAME")]
    curve: Option<String>,
    /// Run on a loaded pack: its name, or its file for a private appliance
    #[arg(long, value_name = "PACK")]
    pack: Option<PathBuf>,
    /// Print the counts as the last line of standard error
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    appliance: ApplianceArgs,
}

pub fn run(args: Args) -> Result<()> {
    let file = files::parse(&args.pairs, |bytes| pairs::read(bytes, args.curve.as_deref()))?;
    let private = args.pack.as_ref().filter(|_| args.appliance.appliance.is_none());
    let pack = private.map(|path| files::read(path, Pack::MAX_BYTES as u64)).transpose()?;
    let header = PairsView::parse(&file)?.header();
    if args.pack.is_none() && Curve::hint(header.curve).is_some() {
        Curve::of(header)?;
    }
    let session = args.appliance.connect_for(Some(header))?;
    let name = match pack {
        Some(pack) => Some(session.call(|client| client.put_pack("pack", &pack))?.name),
        None => args.pack.map(|name| name.to_string_lossy().into()),
    };
    let client = name.map_or(Ok(session.clone()), |name| session.with_pack(&name)).context("--pack")?;
    let (lines, stats) = session.call(|_| match args.check {
        true => client.check_product(&file).map(|reply| (vec![reply.is_one.to_string()], reply.stats)),
        false => client
            .pairings(&file)
            .map(|reply| (reply.results.iter().map(|element| pairs::gt_hex(element)).collect(), reply.stats)),
    })?;
    // Its points are public, and it makes no promise of its time.
    let summary = args.stats.then(|| session.summary(Some(stats), Some(header.curve), false)).transpose()?;
    drop(session);
    lines.iter().try_for_each(output::print)?;
    summary.inspect(|summary| output::note(summary));
    Ok(())
}
