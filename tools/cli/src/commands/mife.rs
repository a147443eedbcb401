//! `scotopic mife`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use scotopic_paillier_host::files::{EncryptionKey, FunctionKey, UserCiphertext};
use scotopic_paillier_host::mife::{self, MasterKey, Parameters};
use scotopic_paillier_host::{BigInt, DEFAULT_BITS, wire};
use scotopic_text as text;
use zeroize::Zeroizing;

use crate::arguments::{self, OutputArgs};
use crate::compute::ComputeArgs;
use crate::files::{self, Output};
use crate::output;
use crate::schemes::paillier::warn_if_weak;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a master key; the search for safe primes takes seconds, and minutes at 4096 bits
    Setup(Setup),
    /// Make the secret key with which one user encrypts
    UserKey {
        #[arg(long, value_name = "FILE")]
        master_key: PathBuf,
        /// Counted from zero
        #[arg(long, value_name = "N")]
        user: usize,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Make the key that reveals the sum of every x[i][j] y[i][j]
    Keygen {
        #[arg(long, value_name = "FILE")]
        master_key: PathBuf,
        /// y, as CSV or JSON with a row for each user
        weights: PathBuf,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Encrypt one user's values
    Encrypt {
        /// A user's key file, which lasts for this request, or else the name of a stored key
        #[arg(long)]
        key: PathBuf,
        /// Integers, as CSV or JSON; - for standard input
        values: PathBuf,
        /// Encrypt here, so that no appliance sees the key or the values
        #[arg(long, conflicts_with_all = ["appliance", "emulator", "stats"])]
        on_host: bool,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        compute: ComputeArgs,
    },
    /// Have an appliance decrypt; prints the inner product
    Decrypt {
        /// A function key's file, which lasts for this request, or else the name of a stored key
        #[arg(long)]
        key: PathBuf,
        /// Every user's, in any order; a file may hold several
        #[arg(required = true)]
        ciphertexts: Vec<PathBuf>,
        #[command(flatten)]
        compute: ComputeArgs,
    },
}

#[derive(clap::Args)]
pub struct Setup {
    #[arg(long, value_name = "N")]
    users: usize,
    /// The number of each user's values
    #[arg(long, value_name = "N")]
    length: usize,
    /// The largest magnitude of a value, such as 255 or 2^16
    #[arg(long, value_parser = arguments::bound)]
    bound: u64,
    /// The largest magnitude of a weight, below 2^31
    #[arg(long, value_name = "BOUND", value_parser = arguments::bound)]
    weight_bound: u64,
    /// The length of N, from 1024 to 4096
    #[arg(long, default_value_t = DEFAULT_BITS)]
    bits: usize,
    /// The file to write the secret to; it decrypts everything
    #[arg(long, value_name = "FILE")]
    master_key: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(command: Command) -> Result<()> {
    let master = |path: &Path| files::parse(path, MasterKey::from_bytes);
    match command {
        Command::Setup(Setup { users, length, bound, weight_bound, bits, master_key, force }) => {
            let output = Output::new(&master_key, force)?.secret().binary()?;
            let parameters = Parameters { users, length, bound, weight_bound };
            let master = MasterKey::generate(bits, parameters, &mut rand::thread_rng())?;
            warn_if_weak(master.modulus());
            output.write(&master.to_bytes()?)
        }
        Command::UserKey { master_key, user, output } => {
            output.check()?.secret().write(&master(&master_key)?.user_key(user)?)
        }
        Command::Keygen { master_key, weights, output } => {
            let (output, master) = (output.check()?.secret(), master(&master_key)?);
            let Parameters { users, length, .. } = master.parameters();
            let rows = files::parse(&weights, text::read_rows)?;
            let shape = [rows.len(), rows[0].len()];
            let fits = shape == [users, length] || shape == [length, users] && shape.contains(&1);
            ensure!(
                fits,
                "wrong dimension: the weights are {} rows of {}, not {users} of {length}",
                shape[0],
                shape[1]
            );
            output.write(&master.function_key(&Vec::from_iter(rows.concat().into_iter().map(BigInt::from)))?)
        }
        Command::Encrypt { key, values, on_host, output, compute } => {
            let output = output.check()?;
            let x = Vec::from_iter(files::parse(&values, text::read_vector)?.into_iter().map(BigInt::from));
            let checked = |bytes: &[u8]| Ok(EncryptionKey::parse(bytes).map(|_| bytes.to_vec())?);
            if on_host {
                let key = Zeroizing::new(files::parse(&key, checked)?);
                return output.write(&mife::encrypt_on_host(&key, &x, &mut rand::thread_rng())?);
            }
            let source = compute.key(&key, checked)?;
            compute.run(|calls| output.write(&mife::encrypt(calls, source.key(), &x)?))
        }
        Command::Decrypt { key, ciphertexts, compute } => {
            let source = compute.key(&key, |bytes| Ok(FunctionKey::parse(bytes).map(|_| bytes.to_vec())?))?;
            let checked = |bytes: &[u8]| -> Result<_> {
                wire::split(bytes)?.into_iter().try_for_each(|file| UserCiphertext::parse(file).map(drop))?;
                Ok(bytes.to_vec())
            };
            let all = ciphertexts.iter().map(|path| files::parse(path, checked)).collect::<Result<Vec<_>>>()?;
            compute.run(|calls| output::print(mife::decrypt(calls, source.key(), &[&all.concat()])?))
        }
    }
}
