//! `scotopic mife`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rand::rngs::OsRng;
use scotopic_paillier_host::files::{EncryptionKey, FunctionKey, UserCiphertext};
use scotopic_paillier_host::mife::{self, MasterKey, Parameters, Record};
use scotopic_paillier_host::{BigInt, DEFAULT_BITS, wire};
use scotopic_text::Table;

use crate::arguments::{self, OutputArgs};
use crate::compute::{ComputeArgs, KeySource, PlaceArgs};
use crate::csv::CsvArgs;
use crate::files::{self, Output};
use crate::output;
use crate::schemes::paillier::operands::warn_if_weak;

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
    /// Make the key that reveals the sum of every x[i][j] y[i][j] in one round
    Keygen {
        #[arg(long, value_name = "FILE")]
        master_key: PathBuf,
        /// y, as CSV or JSON with a row for each user
        weights: PathBuf,
        /// The round whose ciphertexts it decrypts
        #[arg(long, value_name = "N", default_value_t = 0)]
        round: u64,
        #[command(flatten)]
        csv: CsvArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Encrypt one user's values for one round
    Encrypt {
        /// A user's key file, or else the name of a stored key, which sends the values to its appliance
        #[arg(long)]
        key: PathBuf,
        /// Integers, as CSV or JSON; - for standard input
        values: PathBuf,
        /// A key encrypts once in each round; only a retry with the same values is allowed
        #[arg(long, value_name = "N", default_value_t = 0)]
        round: u64,
        #[command(flatten)]
        place: PlaceArgs,
        #[command(flatten)]
        csv: CsvArgs,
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
        /// Every user's for the key's round, in any order; a file may hold several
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
            let master = MasterKey::generate(bits, parameters, &mut OsRng)?;
            warn_if_weak(master.modulus());
            output.write(&master.to_bytes()?)
        }
        Command::UserKey { master_key, user, output } => {
            output.check()?.secret().write(&master(&master_key)?.user_key(user)?)
        }
        Command::Keygen { master_key, weights, round, csv, output } => {
            let (output, master) = (output.check()?.secret(), master(&master_key)?);
            let Parameters { users, length, .. } = master.parameters();
            let fits = |shape: [usize; 2]| shape == [users, length] || shape == [length, users] && shape.contains(&1);
            let Table { shape: shape @ [rows, columns], values, .. } = csv.integers(&weights, fits)?;
            ensure!(fits(shape), "wrong dimension: the weights are {rows} rows of {columns}, not {users} of {length}");
            output.write(&master.function_key(round, &Vec::from_iter(values.into_iter().map(BigInt::from)))?)
        }
        Command::Encrypt { key, values, round, place, csv, output, compute } => {
            let (output, record, mut length) = (output.check()?, Record::of_this_account(), None);
            let mut checked = |bytes: &[u8]| -> Result<_> {
                length = Some(EncryptionKey::parse(bytes)?.length());
                Ok(bytes.to_vec())
            };
            let is_host = place.is_host(&compute, Some(&key))?;
            let source = match is_host {
                true => KeySource::File(files::parse(&key, &mut checked)?.into()),
                false => compute.key(&key, &mut checked)?,
            };
            let x = Vec::from_iter(csv.vector(&values, length)?.into_iter().map(BigInt::from));
            match &source {
                KeySource::File(key) if is_host => {
                    output.write(&mife::encrypt_on_host(key, round, &x, &record, &mut OsRng)?)
                }
                _ => compute.run(|calls| output.write(&mife::encrypt(calls, source.key(), round, &x, &record)?)),
            }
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
