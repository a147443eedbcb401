//! `scotopic cmnt` and `scotopic cnt`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use scotopic_integers_host::files::{Ciphertext, PublicKey};
use scotopic_integers_host::{Decryptor, Variant, text};

use crate::arguments::{InsecureArgs, OutputArgs};
use crate::compute::{ComputeArgs, KeySource};
use crate::files::{self, Output};
use crate::output;

const WARNING: &str = "CMNT and CNT are not secure: their groups claim only 42 to 72 bits";
const UNASKED: &str = "the appliance would see the bits, so they were not sent; give --on-appliance to send them, or \
                       leave out --appliance to encrypt on this host";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a secret key and its public key
    Keygen(KeygenArgs),
    /// Have an appliance encrypt bits
    Encrypt {
        /// A public key: a file, or the name of a stored one
        #[arg(long, value_name = "KEY")]
        key: PathBuf,
        /// A file with up to 256 bits, such as 1011; - is standard input
        bits: PathBuf,
        /// Send the bits to --appliance, which sees them; naming a stored key does so too
        #[arg(long)]
        on_appliance: bool,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        compute: Box<ComputeArgs>,
    },
    /// Print the bits of a ciphertext. It needs no appliance
    Decrypt {
        /// The secret key
        #[arg(long, value_name = "FILE")]
        key: PathBuf,
        ciphertext: PathBuf,
        #[command(flatten)]
        consent: InsecureArgs,
    },
}

#[derive(clap::Args)]
pub struct KeygenArgs {
    /// The parameters; only CNT has large ones
    #[arg(long, default_value = "small", value_parser = ["toy", "small", "medium", "large"])]
    group: String,
    /// The file to write the key for decrypting to
    #[arg(long, value_name = "FILE")]
    secret_key: PathBuf,
    /// The file to write the key for encrypting to
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// Replace the files if they exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    consent: InsecureArgs,
}

pub fn run(variant: Variant, command: Command) -> Result<()> {
    match command {
        Command::Keygen(args) => keygen(variant, args),
        Command::Encrypt { key, bits, on_appliance, output, compute } => {
            compute.appliance.consent.require(WARNING)?;
            let (output, bits) = (output.check()?.binary()?, files::parse(&bits, text::plaintext)?);
            let key = compute.key(&key, |file| Ok(PublicKey::parse(variant, file).map(|_| file.into())?))?;
            let is_asked = on_appliance || matches!(key, KeySource::Stored(_));
            ensure!(is_asked || compute.appliance.appliance.is_none(), "{UNASKED}");
            compute.run(|calls| {
                let ciphertext = calls.compute(variant.route(), Some(key.key()), &[], &[&bits])?;
                Ciphertext::parse(variant, &ciphertext).context("the appliance's reply")?;
                output.write(&ciphertext)
            })
        }
        Command::Decrypt { key, ciphertext, consent } => {
            consent.require(WARNING)?;
            let key = files::parse(&key, |file| Decryptor::parse(variant, file))?;
            let bits = files::parse(&ciphertext, |file| key.decrypt(file))?;
            output::print(bits.iter().map(u8::to_string).collect::<String>())
        }
    }
}

fn keygen(variant: Variant, args: KeygenArgs) -> Result<()> {
    args.consent.require(WARNING)?;
    let too_large = "CMNT's large public key would take 420 MB, and an appliance has 256 MiB for all its requests";
    let group = variant.group(&args.group).context(too_large)?;
    let secret = Output::new(&args.secret_key, args.force)?.secret().binary()?;
    let public = Output::new(&args.public_key, args.force)?.binary()?;
    let keys = scotopic_integers_host::generate(group, &mut scotopic_integers_host::OsRng)?;
    secret.write(&keys.secret)?;
    public.write(&keys.public)
}
