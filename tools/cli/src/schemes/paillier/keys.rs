//! `scotopic paillier keygen` and `convert`.

use std::path::PathBuf;

use anyhow::Result;
use rand::rngs::OsRng;
use scotopic_paillier_host::{DEFAULT_BITS, PrivateKey};
use scotopic_protocol::file::is_binary;

use crate::arguments::OutputArgs;
use crate::files::{self, Output};
use crate::schemes::paillier::operands::warn_if_weak;

#[derive(clap::Args)]
pub struct Keygen {
    /// The length of N, from 1024 to 4096
    #[arg(long, default_value_t = DEFAULT_BITS)]
    bits: usize,
    /// The file to write the secret to
    #[arg(long, value_name = "FILE")]
    private_key: PathBuf,
    /// The file to write the key for encrypting to
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
}

impl Keygen {
    pub fn run(self) -> Result<()> {
        let private_file = Output::new(&self.private_key, self.force)?.secret();
        let public_file = Output::new(&self.public_key, self.force)?;
        let key = PrivateKey::generate(self.bits, &mut OsRng)?;
        warn_if_weak(key.public());
        private_file.write(key.to_json().as_bytes())?;
        public_file.write(key.public().to_json().as_bytes())
    }
}

#[derive(clap::Args)]
pub struct Convert {
    /// A private key in either form
    file: PathBuf,
    #[command(flatten)]
    output: OutputArgs,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        let output = self.output.check()?.secret();
        match files::parse(&self.file, |bytes| PrivateKey::from_bytes(bytes).map(|key| (key, is_binary(bytes))))? {
            (key, true) => output.write(key.to_json().as_bytes()),
            (key, false) => output.write(&key.to_binary()?),
        }
    }
}
