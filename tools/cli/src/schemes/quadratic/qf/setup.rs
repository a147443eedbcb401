//! `scotopic qf setup`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_schemes::Curve;
use scotopic_schemes::qf::{Bounds, MasterKey};

use crate::arguments;
use crate::files::Output;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t, value_parser = arguments::curve())]
    curve: Curve,
    /// The length of x and of y
    #[arg(short = 'n', long, value_name = "N")]
    dimension: usize,
    /// The largest magnitude of a coordinate, such as 255 or 2^16
    #[arg(long, value_parser = arguments::bound)]
    bound: u64,
    /// Another bound for y
    #[arg(long, value_name = "BOUND", value_parser = arguments::bound)]
    y_bound: Option<u64>,
    /// The file to write the secret to; it decrypts everything
    #[arg(long, value_name = "FILE")]
    master_key: PathBuf,
    /// The file to write the key for encrypting to
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> Result<()> {
    let master_file = Output::new(&args.master_key, args.force)?.secret();
    let public_file = Output::new(&args.public_key, args.force)?;
    let bounds = Bounds { x: args.bound, y: args.y_bound.unwrap_or(args.bound) };
    let master = MasterKey::generate(args.curve, args.dimension, bounds)?;
    let public = master.public_key();
    // In this order, no public key ever exists without the secret that decrypts for it.
    master_file.write(&master.to_bytes())?;
    public_file.write(&public.to_bytes())
}
