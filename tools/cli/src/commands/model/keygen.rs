//! `scotopic model keygen`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use scotopic_learn::{Authority, Encryptor, Keygen};
use scotopic_schemes::Curve;

use crate::files::{self, Output};
use crate::samples::read_model;
use crate::{arguments, output};

#[derive(clap::Args)]
pub struct Args {
    /// A model's file, digits, mnist or fashion
    model: PathBuf,
    /// The curve of a new set-up [default: bls12-381]
    #[arg(long, value_parser = arguments::curve())]
    curve: Option<Curve>,
    /// The file to write for data owners; it says how to encode a sample
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// The file to write for `set put`; it holds the weights, and reveals every ciphertext's scores
    #[arg(long, value_name = "FILE")]
    keys: PathBuf,
    /// The secret that decrypts everything: it is used if the file exists, and else written [default: forget it]
    #[arg(long, value_name = "FILE")]
    master_key: Option<PathBuf>,
    /// Put the first layer in the public key: data owners see it, and encrypt only one value for each hidden unit
    #[arg(long)]
    public_projection: bool,
    /// Let a request's time depend on the weights and the scores, which shows them in part
    #[arg(long)]
    variable_time: bool,
    /// Make every request run in constant time, as is the default
    #[arg(long, conflicts_with = "variable_time")]
    constant_time: bool,
    /// The largest magnitude of a score [default: the model's proven bound, rounded up to a power of two]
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
    let bound = args.result_bound.unwrap_or_else(|| model.result_bound());
    let choices = Keygen {
        curve: args.curve.unwrap_or(Keygen::default().curve),
        constant_time: args.constant_time || !args.variable_time,
        result_bound: Some(bound),
        public_projection: args.public_projection,
    };
    let issued = match authority {
        Some(authority) => model.issue_under(authority, choices)?,
        None => model.issue(choices)?,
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
    let safe = Keygen::default().curve;
    if curve != safe {
        output::note(format_args!("note: {curve} gives about 100 bits of security; deploy a new set-up on {safe}"));
    }
    Ok(())
}
