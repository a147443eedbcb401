//! `scotopic bfv`. Its files are those of the `fhe` crate, and the appliance's own are taken too.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use rand::rngs::OsRng;
use scotopic_lattice_host::bfv::{Context, DEFAULT_RESULT_BOUND, Evaluator};
use scotopic_lattice_host::{File, Kind, Operation, Packing, routes};
use scotopic_protocol::file::MAGIC;

use crate::arguments::OutputArgs;
use crate::compute::ComputeArgs;
use crate::csv::CsvArgs;
use crate::files;
use crate::schemes::lattice::circuits::{Compile, Run};
use crate::schemes::lattice::operands::{DecryptArgs, KeyFileArgs, ModulusArgs, RangeArgs, WrapArgs, checked};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make 128-bit parameters, a secret key, a public key and a relinearisation key
    Keygen {
        /// n: 4096, whose q has 109 bits, or 8192, whose q has 218
        #[arg(long, value_name = "N", default_value_t = 8192)]
        degree: usize,
        #[command(flatten)]
        modulus: ModulusArgs,
        /// The file to write the parameters to
        #[arg(long, value_name = "FILE")]
        parameters: PathBuf,
        #[command(flatten)]
        files: KeyFileArgs,
        /// The file to write the appliance's key to
        #[arg(long, value_name = "FILE")]
        relinearisation_key: PathBuf,
        /// The file to write the keys for rotations, sums and matrices to [default: make none]
        #[arg(long, value_name = "FILE")]
        rotation_key: Option<PathBuf>,
    },
    /// Encrypt integers, one in each slot
    Encrypt {
        #[arg(long, value_name = "FILE")]
        public_key: PathBuf,
        /// At most n integers, as CSV or JSON; - for standard input
        values: PathBuf,
        /// Say in public how many values there are, which halves the work of a matrix's product
        #[arg(long, conflicts_with = "modular")]
        show_length: bool,
        #[command(flatten)]
        plaintext: PlaintextArgs,
        #[command(flatten)]
        range: RangeArgs,
        #[command(flatten)]
        csv: CsvArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Decrypt a ciphertext; prints its values, one a line
    Decrypt {
        #[command(flatten)]
        args: DecryptArgs,
        #[command(flatten)]
        plaintext: PlaintextArgs,
    },
    /// Have an appliance add two ciphertexts; the sum has the form of the first
    Add(Pair),
    /// Have an appliance multiply two ciphertexts and relinearise; the product has the form of the first
    Multiply {
        /// A relinearisation key's file, which lasts for this request, or else the name of a stored key
        #[arg(long)]
        key: PathBuf,
        #[command(flatten)]
        pair: Pair,
    },
    /// Have an appliance compute a whole expression in one request
    Evaluate {
        #[command(flatten)]
        compile: Compile,
        #[command(flatten)]
        keys: KeyArgs,
        #[command(flatten)]
        compute: ComputeArgs,
    },
    /// Make a circuit for `key put` and `run`, from an expression, its plain operands and the keys that it needs
    Compile {
        #[command(flatten)]
        compile: Compile,
        #[command(flatten)]
        keys: KeyArgs,
        /// Take only ciphertexts that state at most so many values; see `encrypt --show-length`
        #[arg(long, value_name = "N")]
        length: Option<usize>,
    },
    /// Have an appliance run a circuit
    Run {
        /// The fhe crate's file of parameters
        #[arg(long, value_name = "FILE")]
        parameters: PathBuf,
        #[command(flatten)]
        run: Run,
    },
    /// Convert between the fhe crate's form and the appliance's, which `key put` and the API take
    Convert {
        /// The fhe crate's file of parameters
        #[arg(long, value_name = "FILE")]
        parameters: PathBuf,
        /// A ciphertext in either form
        #[arg(required_unless_present = "key", conflicts_with = "key")]
        ciphertext: Option<PathBuf>,
        /// A relinearisation key in either form
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
        #[command(flatten)]
        output: OutputArgs,
    },
}

#[derive(clap::Args)]
pub struct PlaintextArgs {
    /// The fhe crate's file of parameters
    #[arg(long, value_name = "FILE")]
    parameters: PathBuf,
    /// The values are the coefficients of a polynomial, not slots
    #[arg(long)]
    coefficients: bool,
}

impl PlaintextArgs {
    fn read(&self) -> Result<(Context, Option<Packing>)> {
        Ok((context(&self.parameters)?, self.coefficients.then_some(Packing::Coefficients)))
    }
}

#[derive(clap::Args)]
pub struct KeyArgs {
    #[command(flatten)]
    plaintext: PlaintextArgs,
    /// For a product of ciphertexts
    #[arg(long, value_name = "FILE")]
    relinearisation_key: Option<PathBuf>,
    /// For rotate, swap, sum and @: a file from `keygen`, or an evaluation key of the fhe crate
    #[arg(long, value_name = "FILE")]
    rotation_key: Option<PathBuf>,
}

impl KeyArgs {
    /// Writes a circuit, or with an appliance to `compute` on, its result.
    fn compile(&self, compile: &Compile, length: Option<usize>, compute: Option<&ComputeArgs>) -> Result<()> {
        let (context, packing) = self.plaintext.read()?;
        let operands = compile.operands(&|bytes| import(&context, bytes))?;
        let mut scheme = Evaluator::new(&context, packing.or(operands.packing()).unwrap_or(Packing::Slots));
        self.relinearisation_key
            .iter()
            .try_for_each(|path| files::parse(path, |key| scheme.add_relinearisation_key(key)))?;
        self.rotation_key.iter().try_for_each(|path| files::parse(path, |key| scheme.add_rotation_key(key)))?;
        match compute {
            Some(compute) => {
                compile.evaluate(&operands, &scheme, compute, &|reply| Ok(context.export_ciphertext(reply)?))
            }
            None => compile.write(&operands, &scheme, length),
        }
    }
}

fn import(context: &Context, bytes: &[u8]) -> Result<Vec<u8>> {
    if is_ours(bytes) { checked(bytes, Kind::BfvCiphertext) } else { Ok(context.import_ciphertext(bytes)?) }
}

#[derive(clap::Args)]
pub struct Pair {
    a: PathBuf,
    b: PathBuf,
    /// The fhe crate's file of parameters, which its other files need
    #[arg(long, value_name = "FILE")]
    parameters: Option<PathBuf>,
    #[command(flatten)]
    wrap: WrapArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    compute: ComputeArgs,
}

fn context(path: &Path) -> Result<Context> {
    files::parse(path, Context::from_bytes)
}

fn is_ours(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC)
}

impl Pair {
    fn send(self, operation: Operation, route: &str, key: Option<PathBuf>) -> Result<()> {
        let (output, context) = (self.output.check()?.binary()?, self.parameters.as_deref().map(context).transpose()?);
        let context =
            || context.as_ref().context("it is not in the appliance's form, and the fhe crate's needs --parameters");
        let operand = |bytes: &[u8]| -> Result<_> {
            Ok(match is_ours(bytes) {
                true => (checked(bytes, Kind::BfvCiphertext)?, None),
                false => (context()?.import_ciphertext(bytes)?, Some(context()?)),
            })
        };
        let ((a, foreign), (b, _)) = (files::parse(&self.a, operand)?, files::parse(&self.b, operand)?);
        let pair = [File::parse(&a, Kind::BfvCiphertext)?, File::parse(&b, Kind::BfvCiphertext)?];
        let [a, b] = self.wrap.operands(operation, pair)?;
        let key = key.map(|path| {
            self.compute.key(&path, |bytes| match is_ours(bytes) {
                true => checked(bytes, Kind::BfvRelinearisationKey),
                false => Ok(context()?.import_key(bytes)?),
            })
        });
        let key = key.transpose()?;
        self.compute.run(|calls| {
            let reply = calls.compute(route, key.as_ref().map(|key| key.key()), &[], &[&a, &b])?;
            match foreign {
                Some(context) => output.write(&context.export_ciphertext(&reply)?),
                None => output.write(&reply),
            }
        })
    }
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Keygen { degree, modulus, parameters, files, relinearisation_key, rotation_key } => {
            let others = [&parameters, &relinearisation_key].into_iter().chain(&rotation_key);
            let outputs = files.check(&Vec::from_iter(others.map(PathBuf::as_path)))?;
            let context = match modulus.plaintext_modulus {
                Some(t) => Context::standard(degree, t)?,
                None => Context::for_results(degree, modulus.result_bound.unwrap_or(DEFAULT_RESULT_BOUND))?,
            };
            let keys = context.generate(&mut OsRng)?;
            let rotations = rotation_key.map(|_| context.rotation_key(&context.secret_key(&keys.secret)?, &mut OsRng));
            let rotations = rotations.transpose()?.unwrap_or_default();
            let contents = [&keys.secret, &keys.public, &context.to_bytes(), &keys.relinearisation, &rotations];
            outputs.into_iter().zip(contents).try_for_each(|(output, bytes)| output.write(bytes))
        }
        Command::Encrypt { public_key, values, show_length, plaintext, range, csv, output } => {
            let (output, (context, packing)) = (output.check()?, plaintext.read()?);
            let key = files::parse(&public_key, |bytes| context.public_key(bytes))?;
            let values = csv.vector(&values, None)?;
            let packing = packing.unwrap_or(Packing::Slots);
            let text = range.encrypt(|range| context.encrypt(&key, &values, packing, range, &mut OsRng))?;
            output.write(&if show_length { context.stating_length(&text, values.len())? } else { text })
        }
        Command::Decrypt { args, plaintext } => {
            let (context, packing) = plaintext.read()?;
            let key = files::parse(&args.secret_key, |bytes| context.secret_key(bytes))?;
            let text = files::parse(&args.ciphertext, |bytes| context.ciphertext(bytes))?;
            args.print(&context.decrypt(&key, &text, packing)?)
        }
        Command::Add(pair) => pair.send(Operation::Add, routes::BFV_ADD, None),
        Command::Multiply { key, pair } => pair.send(Operation::Multiply, routes::BFV_MULTIPLY, Some(key)),
        Command::Evaluate { compile, keys, compute } => keys.compile(&compile, None, Some(&compute)),
        Command::Compile { compile, keys, length } => keys.compile(&compile, length, None),
        Command::Run { parameters, run } => {
            let context = context(&parameters)?;
            run.send(Kind::BfvCircuit, &|bytes| import(&context, bytes), &|reply| Ok(context.export_ciphertext(reply)?))
        }
        Command::Convert { parameters, ciphertext, key, output } => {
            let (output, context, is_key) = (output.check()?, context(&parameters)?, key.is_some());
            output.write(&files::parse(&key.or(ciphertext).unwrap_or_default(), |bytes| {
                match (is_key, is_ours(bytes)) {
                    (true, true) => context.export_key(bytes),
                    (true, false) => context.import_key(bytes),
                    (false, true) => context.export_ciphertext(bytes),
                    (false, false) => context.import_ciphertext(bytes),
                }
            })?)
        }
    }
}
