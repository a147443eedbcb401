//! `scotopic paillier encrypt` and `decrypt`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_paillier_host::{Array, Decrypted, Encoding, Number, PrivateKey, PublicKey};

use crate::arguments::OutputArgs;
use crate::compute::ComputeArgs;
use crate::files;
use crate::schemes::paillier::{print_array, read_large, read_plain, warn_if_weak};

#[derive(clap::Args)]
pub struct Encrypt {
    /// pheutil's file
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
    /// A number, which gives pheutil's file, or a CSV file, which gives an array
    #[arg(allow_negative_numbers = true)]
    values: PathBuf,
    /// The largest magnitude of a value; it is public [default: the next power of 2^64]
    #[arg(long, value_name = "NUMBER")]
    bound: Option<Number>,
    /// Round to this many bits after the point [default: round nothing]
    #[arg(long, value_name = "BITS")]
    precision: Option<u32>,
    /// Encrypt here, so that no appliance sees the values
    #[arg(long, conflicts_with_all = ["appliance", "emulator", "stats"])]
    on_host: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Encrypt {
    pub fn run(self) -> Result<()> {
        let (output, key) = (self.output.check()?, files::parse(&self.public_key, PublicKey::from_bytes)?);
        warn_if_weak(&key);
        let (plain, encoding) = (read_plain(&self.values)?, Encoding { bound: self.bound, precision: self.precision });
        if self.on_host {
            return output.write(&encoding.encrypt_on_host(&key, &plain, &mut rand::thread_rng())?.to_bytes()?);
        }
        self.compute.run(|calls| output.write(&encoding.encrypt_on(calls, &key, &plain)?.to_bytes()?))
    }
}

#[derive(clap::Args)]
pub struct Decrypt {
    /// A private key's file, which lasts for this request, or else the name of a stored key
    #[arg(long, value_name = "PRIVATE")]
    key: PathBuf,
    /// pheutil's file or an array; - for standard input
    ciphertext: PathBuf,
    /// Print every digit of a fraction, in place of the nearest double
    #[arg(long)]
    exact: bool,
    /// Decrypt here, not in constant time, so that no appliance sees the key
    #[arg(long, conflicts_with_all = ["appliance", "emulator", "stats"])]
    on_host: bool,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Decrypt {
    pub fn run(self) -> Result<()> {
        let file = read_large(&self.ciphertext)?;
        let array = |key: &PublicKey| {
            warn_if_weak(key);
            files::parse_read(&self.ciphertext, &file, |bytes| Array::from_bytes(bytes, Some(key)))
        };
        let print = |values: Decrypted| match self.exact {
            true => print_array(&values.shape, values.to_exact()),
            false => print_array(&values.shape, values.to_plain()?.values()),
        };
        if self.on_host {
            let key = files::parse(&self.key, PrivateKey::from_bytes)?;
            return print(array(key.public())?.decrypt_on_host(&key)?);
        }
        let source = self.compute.key(&self.key, |bytes| Ok(PrivateKey::from_bytes(bytes)?.to_binary()?.to_vec()))?;
        self.compute.run(|calls| print(array(&PublicKey::of(source.key(), calls)?)?.decrypt(calls, source.key())?))
    }
}
