//! `scotopic model keygen`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use scotopic_appliance::table;
use scotopic_protocol::limits::MAX_RESULT_BOUND;
use scotopic_schemes::Curve;

use crate::files::Output;
use crate::samples::read_model;
use crate::{arguments, output};

#[derive(clap::Args)]
pub struct Args {
    /// A model's file, mnist or fashion
    model: PathBuf,
    #[arg(long, default_value_t, value_parser = arguments::curve())]
    curve: Curve,
    /// The file to write for data owners; it says how to encode a sample, and holds no weight
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// The file to write for `set put`; it holds the weights, and reveals every ciphertext's scores
    #[arg(long, value_name = "FILE")]
    keys: PathBuf,
    /// Also write the secret that decrypts everything [default: forget it]
    #[arg(long, value_name = "FILE")]
    master_key: Option<PathBuf>,
    /// Make every request run in constant time, which hides the weights of both layers too
    #[arg(long)]
    constant_time: bool,
    /// The largest magnitude of a score [default: one that no sample can pass]
    #[arg(long, value_name = "BOUND", value_parser = arguments::bound)]
    result_bound: Option<u64>,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (public, keys) = (Output::new(&args.public_key, args.force)?, Output::new(&args.keys, args.force)?.secret());
    let master = args.master_key.map(|path| Output::new(&path, args.force).map(Output::secret)).transpose()?;
    let clash =
        public.is_same_as(&keys) || master.iter().any(|master| master.is_same_as(&public) || master.is_same_as(&keys));
    ensure!(!clash, "each key needs a file of its own");
    let model = read_model(&args.model)?;
    let bound = args.result_bound.unwrap_or(model.result_bound(args.constant_time));
    ensure!(
        bound <= MAX_RESULT_BOUND,
        "a score may be at most 2^54; give a --result-bound that the real scores keep to"
    );
    let issued = model.issue(args.curve, args.constant_time, Some(bound))?;
    let public_bytes = issued.encryptor.to_bytes()?;

    // In this order, no public key ever exists without the secrets that decrypt for it.
    master.map(|file| file.write(&issued.master_key.to_bytes())).transpose()?;
    keys.write(&issued.set.to_bytes())?;
    public.write(&public_bytes)?;

    model.exposure().inspect(output::warn);
    if table::bits_for(bound) > table::MAX_AUTOMATIC_BITS {
        let bits = table::bits_for(bound);
        output::note(format_args!(
            "note: constant time, and the largest scores, need a table from `table build --bits {bits}`"
        ));
    }
    if args.curve != Curve::RECOMMENDED {
        output::note(format_args!(
            "note: {} gives about 100 bits of security; deploy with --curve {}",
            args.curve,
            Curve::RECOMMENDED
        ));
    }
    Ok(())
}
