//! `scotopic yashe`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use scotopic_lattice_host::parameters::{YASHE_SETS, YasheSet};
use scotopic_lattice_host::yashe::{self, INSECURE};
use scotopic_lattice_host::{File, Kind, routes};
use scotopic_text as text;
use zeroize::Zeroizing;

use crate::arguments::{self, InsecureArgs, OutputArgs};
use crate::compute::ComputeArgs;
use crate::schemes::lattice::{DecryptArgs, checked, key_files, print_values, read};
use crate::{files, output};

const SETS: &[&YasheSet] = &[&YASHE_SETS[0], &YASHE_SETS[1]];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a secret key, a public key and an evaluation key
    Keygen {
        /// The paper's parameters: I has n = 4096 and one level, II has n = 16384 and nine
        #[arg(long, value_parser = arguments::one_of(SETS, |set| set.name))]
        set: &'static YasheSet,
        /// t, from 2 to 2^20
        #[arg(long, value_name = "T", default_value_t = 1024, value_parser = arguments::bound)]
        plaintext_modulus: u64,
        /// The file to write the secret to
        #[arg(long, value_name = "FILE")]
        secret_key: PathBuf,
        /// The file to write the key for encrypting to
        #[arg(long, value_name = "FILE")]
        public_key: PathBuf,
        /// The file to write the appliance's key to
        #[arg(long, value_name = "FILE")]
        evaluation_key: PathBuf,
        /// Replace the files if they exist
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        consent: InsecureArgs,
    },
    /// Encrypt the coefficients of a polynomial
    Encrypt {
        #[arg(long, value_name = "FILE")]
        public_key: PathBuf,
        /// At most n integers, as CSV or JSON; - for standard input
        values: PathBuf,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        consent: InsecureArgs,
    },
    /// Decrypt a ciphertext or a rounded product; prints the coefficients, one a line
    Decrypt {
        #[command(flatten)]
        args: DecryptArgs,
        #[command(flatten)]
        consent: InsecureArgs,
    },
    /// Have an appliance add two ciphertexts, or two rounded products (Add)
    Add(Pair),
    /// Have an appliance multiply two ciphertexts (Mult)
    Multiply {
        #[command(flatten)]
        key: KeyArgs,
        #[command(flatten)]
        pair: Pair,
    },
    /// The first half of a multiplication, which needs no key (RMult)
    RoundedMultiply(Pair),
    /// The second half, from a rounded product to a ciphertext (KeySwitch)
    SwitchKey {
        #[command(flatten)]
        key: KeyArgs,
        product: PathBuf,
        #[command(flatten)]
        request: Request,
    },
}

#[derive(clap::Args)]
pub struct KeyArgs {
    /// An evaluation key's file, which lasts for this request, or else the name of a stored key
    #[arg(long)]
    key: PathBuf,
}

#[derive(clap::Args)]
pub struct Pair {
    a: PathBuf,
    b: PathBuf,
    #[command(flatten)]
    request: Request,
}

#[derive(clap::Args)]
pub struct Request {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Request {
    fn send(self, route: &str, key: Option<KeyArgs>, operands: &[PathBuf]) -> Result<()> {
        self.compute.appliance.consent.require(INSECURE)?;
        let output = self.output.check()?.binary()?;
        let key = key.map(|KeyArgs { key }| self.compute.key(&key, |bytes| checked(bytes, Kind::YasheEvaluationKey)));
        let (key, operands) =
            (key.transpose()?, operands.iter().map(|path| encrypted(path)).collect::<Result<Vec<_>>>()?);
        self.compute.run(|calls| {
            output.write(&calls.compute(route, key.as_ref().map(|key| key.key()), &[], &[&operands.concat()])?)
        })
    }
}

fn encrypted(path: &Path) -> Result<Vec<u8>> {
    files::parse(path, |bytes| yashe::parse_encrypted(bytes).map(|_| bytes.to_vec()))
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Keygen { set, plaintext_modulus, secret_key, public_key, evaluation_key, force, consent } => {
            consent.require(INSECURE)?;
            let [secret, public, evaluation] = key_files([&secret_key, &public_key, &evaluation_key], force)?;
            let keys = yashe::generate(set, plaintext_modulus, &mut rand::thread_rng())?;
            secret.write(&keys.secret)?;
            public.write(&keys.public)?;
            evaluation.write(&keys.evaluation)
        }
        Command::Encrypt { public_key, values, output, consent } => {
            consent.require(INSECURE)?;
            let (output, key) = (output.check()?, read(&public_key, Kind::YashePublicKey)?);
            let (key, values) = (File::parse(&key, Kind::YashePublicKey)?, files::parse(&values, text::read_vector)?);
            output.write(&yashe::encrypt(&key, &values, &mut rand::thread_rng())?)
        }
        Command::Decrypt { args: DecryptArgs { secret_key, ciphertext, count }, consent } => {
            consent.require(INSECURE)?;
            let (key, text) = (Zeroizing::new(read(&secret_key, Kind::YasheSecretKey)?), encrypted(&ciphertext)?);
            let plain = yashe::decrypt(&File::parse(&key, Kind::YasheSecretKey)?, &yashe::parse_encrypted(&text)?)?;
            print_values(&plain.values, count)?;
            output::note(format_args!("the noise has room to grow by {} bits", plain.spare_bits));
            Ok(())
        }
        Command::Add(Pair { a, b, request }) => request.send(routes::YASHE_ADD, None, &[a, b]),
        Command::Multiply { key, pair: Pair { a, b, request } } => {
            request.send(routes::YASHE_MULTIPLY, Some(key), &[a, b])
        }
        Command::RoundedMultiply(Pair { a, b, request }) => request.send(routes::YASHE_ROUNDED_MULTIPLY, None, &[a, b]),
        Command::SwitchKey { key, product, request } => request.send(routes::YASHE_SWITCH_KEY, Some(key), &[product]),
    }
}
