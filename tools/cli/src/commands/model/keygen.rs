//! `scotopic model keygen`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use scotopic_learn::{Authority, Encryptor};
use scotopic_protocol::limits::MAX_RESULT_BOUND;
use scotopic_quadratic::table;
use scotopic_schemes::Curve;

use crate::files::{self, Output};
use crate::samples::read_model;
use crate::{arguments, output};

#[derive(clap::Args)]
pub struct Args {
    /// A model's file, mnist or fashion
    model: PathBuf,
    /// The curve of a new set-up [default: bn254-beuchat]
    #[arg(long, value_parser = arguments::curve())]
    curve: Option<Curve>,
    /// The file to write for data owners; it says how to encode a sample, and holds no weight
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// The file to write for `set put`; it holds the weights, and reveals every ciphertext's scores
    #[arg(long, value_name = "FILE")]
    keys: PathBuf,
    /// The secret that decrypts everything: it is used if the file exists, and else written [default: forget it]
    #[arg(long, value_name = "FILE")]
    master_key: Option<PathBuf>,
    /// Make every request run in constant time, which hides the weights of both layers too
    #[arg(long)]
    constant_time: bool,
    /// The largest magnitude of a score [default: one that no sample can pass]
    #[arg(long, value_name = "BOUND", value_parser = arguments::bound)]
    result_bound: Option<u64>,
    /// Replace the public key and the keys if they exist
    #[arg(long)]
    force: bool,
}

impl Args {
    /// The master key that exists already. If it does not say what its ciphertexts mean, its public key's file may.
    fn authority(&self, public_file: &[u8]) -> Result<Option<Authority>> {
        let Some(path) = self.master_key.as_ref().filter(|path| path.is_file()) else { return Ok(None) };
        let mut authority = files::parse(path, Authority::from_bytes)?;
        let header = authority.master_key.header();
        ensure!(self.curve.is_none_or(|curve| curve.name() == header.curve), "the master key is on {}", header.curve);
        let public = Encryptor::from_bytes(public_file).ok().filter(|public| public.key().header() == header);
        authority.schema = authority.schema.or(public.map(|public| public.schema().clone()));
        Ok(Some(authority))
    }
}

pub fn run(args: Args) -> Result<()> {
    let is_small = |file: fs::Metadata| file.is_file() && file.len() < 64 << 20;
    let old_public = fs::metadata(&args.public_key).is_ok_and(is_small).then(|| fs::read(&args.public_key));
    let old_public = old_public.and_then(Result::ok).unwrap_or_default();
    let authority = args.authority(&old_public)?;
    let public = Output::new(&args.public_key, args.force || authority.is_some())?;
    let keys = Output::new(&args.keys, args.force)?.secret();
    let master = args.master_key.as_ref().filter(|_| authority.is_none());
    let master = master.map(|path| Output::new(path, false).map(Output::secret)).transpose()?;
    let model = read_model(&args.model)?;
    let bound = args.result_bound.unwrap_or(model.result_bound());
    ensure!(
        bound <= MAX_RESULT_BOUND,
        "a score may be at most 2^54; give a --result-bound that the real scores keep to"
    );
    let issued = match authority {
        Some(authority) => model.issue_under(authority, args.constant_time, Some(bound))?,
        None => model.issue(args.curve.unwrap_or_default(), args.constant_time, Some(bound))?,
    };
    let (public_bytes, curve) = (issued.encryptor.to_bytes()?, Curve::of(issued.master_key.header())?);
    let (is_unchanged, name) = (public_bytes == old_public, files::name(&args.public_key));
    ensure!(args.force || is_unchanged || !args.public_key.is_file(), "{name} exists; --force replaces it");

    // In this order, no public key ever exists without the secrets that decrypt for it.
    master.map(|file| file.write(&issued.authority_file()?)).transpose()?;
    keys.write(&issued.set.to_bytes())?;
    if !is_unchanged {
        public.write(&public_bytes)?;
    }

    model.exposure().inspect(output::warn);
    if table::bits_for(bound) > table::MAX_AUTOMATIC_BITS {
        let bits = table::bits_for(bound);
        output::note(format_args!(
            "note: constant time, and the largest scores, need a table from `table build --bits {bits}`"
        ));
    }
    if curve != Curve::RECOMMENDED {
        output::note(format_args!(
            "note: {curve} gives about 100 bits of security; deploy with --curve {}",
            Curve::RECOMMENDED
        ));
    }
    Ok(())
}
