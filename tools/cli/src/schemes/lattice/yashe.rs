//! `scotopic yashe`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rand::rngs::OsRng;
use scotopic_lattice_host::parameters::{YASHE_SETS, YasheSet};
use scotopic_lattice_host::yashe::{self, Evaluator, INSECURE, MAX_RESULT_BOUND};
use scotopic_lattice_host::{File, Kind, Operation, routes};
use zeroize::Zeroizing;

use crate::arguments::{self, InsecureArgs, OutputArgs};
use crate::compute::ComputeArgs;
use crate::csv::CsvArgs;
use crate::files;
use crate::schemes::lattice::circuits::{Compile, Run};
use crate::schemes::lattice::operands::{DecryptArgs, KeyFileArgs, ModulusArgs, RangeArgs, WrapArgs, checked, read};

const SETS: &[&YasheSet] = &[&YASHE_SETS[0], &YASHE_SETS[1]];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a secret key, a public key and an evaluation key
    Keygen {
        /// The paper's parameters: I has n = 4096 and one level, II has n = 16384 and nine at t = 1024
        #[arg(long, value_parser = arguments::one_of(SETS, |set| set.name))]
        set: &'static YasheSet,
        #[command(flatten)]
        modulus: ModulusArgs,
        #[command(flatten)]
        files: KeyFileArgs,
        /// The file to write the appliance's key to
        #[arg(long, value_name = "FILE")]
        evaluation_key: PathBuf,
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
        range: RangeArgs,
        #[command(flatten)]
        csv: CsvArgs,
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
    /// Have an appliance compute a whole expression in one request
    Evaluate {
        #[command(flatten)]
        compile: Compile,
        #[arg(long, value_name = "FILE")]
        evaluation_key: PathBuf,
        #[command(flatten)]
        compute: ComputeArgs,
    },
    /// Make a circuit for `key put` and `run`, from an expression, its plain operands and the evaluation key
    Compile {
        #[command(flatten)]
        compile: Compile,
        #[arg(long, value_name = "FILE")]
        evaluation_key: PathBuf,
        #[command(flatten)]
        consent: InsecureArgs,
    },
    /// Have an appliance run a circuit
    Run(Run),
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
    wrap: WrapArgs,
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

impl Pair {
    fn send(self, operation: Operation, route: &str, key: Option<KeyArgs>) -> Result<()> {
        self.request.send(route, key, || {
            let [a, b] = [encrypted(&self.a)?, encrypted(&self.b)?];
            Ok(self.wrap.operands(operation, [yashe::parse_encrypted(&a)?, yashe::parse_encrypted(&b)?])?.concat())
        })
    }
}

impl Request {
    fn send(self, route: &str, key: Option<KeyArgs>, operands: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        self.compute.appliance.consent.require(INSECURE)?;
        let output = self.output.check()?.binary()?;
        let key = key.map(|KeyArgs { key }| self.compute.key(&key, |bytes| checked(bytes, Kind::YasheEvaluationKey)));
        let (key, operands) = (key.transpose()?, operands()?);
        self.compute
            .run(|calls| output.write(&calls.compute(route, key.as_ref().map(|key| key.key()), &[], &[&operands])?))
    }
}

fn encrypted(path: &Path) -> Result<Vec<u8>> {
    files::parse(path, |bytes| yashe::parse_encrypted(bytes).map(|_| bytes.to_vec()))
}

fn ciphertext(bytes: &[u8]) -> Result<Vec<u8>> {
    checked(bytes, Kind::YasheCiphertext)
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Keygen { set, modulus, files, evaluation_key, consent } => {
            consent.require(INSECURE)?;
            let outputs = files.check(&[&evaluation_key])?;
            let chosen = || yashe::plaintext_modulus_for(modulus.result_bound.unwrap_or(MAX_RESULT_BOUND));
            let keys = yashe::generate(set, modulus.plaintext_modulus.map_or_else(chosen, Ok)?, &mut OsRng)?;
            let contents = [&keys.secret, &keys.public, &keys.evaluation];
            outputs.into_iter().zip(contents).try_for_each(|(output, bytes)| output.write(bytes))
        }
        Command::Encrypt { public_key, values, range, csv, output, consent } => {
            consent.require(INSECURE)?;
            let (output, key) = (output.check()?, read(&public_key, Kind::YashePublicKey)?);
            let (key, values) = (File::parse(&key, Kind::YashePublicKey)?, csv.vector(&values, None)?);
            output.write(&range.encrypt(|range| yashe::encrypt(&key, &values, range, &mut OsRng))?)
        }
        Command::Decrypt { args, consent } => {
            consent.require(INSECURE)?;
            let (key, text) =
                (Zeroizing::new(read(&args.secret_key, Kind::YasheSecretKey)?), encrypted(&args.ciphertext)?);
            args.print(&yashe::decrypt(&File::parse(&key, Kind::YasheSecretKey)?, &yashe::parse_encrypted(&text)?)?)
        }
        Command::Add(pair) => pair.send(Operation::Add, routes::YASHE_ADD, None),
        Command::Multiply { key, pair } => pair.send(Operation::Multiply, routes::YASHE_MULTIPLY, Some(key)),
        Command::RoundedMultiply(pair) => pair.send(Operation::Multiply, routes::YASHE_ROUNDED_MULTIPLY, None),
        Command::Evaluate { compile, evaluation_key, compute } => {
            compute.appliance.consent.require(INSECURE)?;
            let (operands, key) = (compile.operands(&ciphertext)?, read(&evaluation_key, Kind::YasheEvaluationKey)?);
            compile.evaluate(&operands, &Evaluator(File::parse(&key, Kind::YasheEvaluationKey)?), &compute, &ciphertext)
        }
        Command::Compile { compile, evaluation_key, consent } => {
            consent.require(INSECURE)?;
            let (operands, key) = (compile.operands(&ciphertext)?, read(&evaluation_key, Kind::YasheEvaluationKey)?);
            compile.write(&operands, &Evaluator(File::parse(&key, Kind::YasheEvaluationKey)?), None)
        }
        Command::Run(run) => {
            run.compute.appliance.consent.require(INSECURE)?;
            run.send(Kind::YasheCircuit, &ciphertext, &ciphertext)
        }
        Command::SwitchKey { key, product, request } => {
            request.send(routes::YASHE_SWITCH_KEY, Some(key), || encrypted(&product))
        }
    }
}
