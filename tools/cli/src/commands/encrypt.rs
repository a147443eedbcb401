//! `scotopic encrypt`.

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use scotopic_learn::{Encryptor, MAX_FILE_BYTES, Samples};

use crate::arguments::OutputArgs;
use crate::samples::SampleArgs;
use crate::{files, output};

#[derive(clap::Args)]
pub struct Args {
    /// From `scotopic model keygen`
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// PNG or JPEG pictures, or samples in IDX, CSV, JSON or .npy
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    reading: SampleArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(Args { public_key, inputs, reading, output }: Args) -> Result<()> {
    let (file, key) = (output.check()?.binary()?, files::parse(&public_key, Encryptor::from_bytes)?);
    let read = |path: &PathBuf| reading.parse(path, &files::read(path, MAX_FILE_BYTES)?, key.schema());
    let all = inputs.iter().map(read).collect::<Result<Vec<_>>>()?;
    let samples = || all.iter().flat_map(Samples::iter).take(reading.limit());
    let bar = output::progress("encrypting", samples().count() as u64);
    file.write_with(|file| {
        bar.wrap_iter(samples())
            .try_for_each(|sample| file.write_all(key.encrypt(sample).map_err(io::Error::other)?.as_bytes()))
    })
}
