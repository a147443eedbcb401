//! What `evaluate`, `compile` and `run` share, for BFV and YASHE.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use scotopic_client::Key;
use scotopic_lattice_host::circuit::{self, Circuit, Operand, Plain, Scheme};
use scotopic_lattice_host::{File, Kind, Packing};

use crate::arguments::OutputArgs;
use crate::compute::ComputeArgs;
use crate::csv::CsvArgs;
use crate::files;
use crate::schemes::lattice::operands::{WrapArgs, advise};

const OPERANDS: &str = "NAME=FILE";
type Named = (String, PathBuf);
/// Checks a ciphertext's file, and gives the appliance's form of it.
pub type Import<'a> = &'a dyn Fn(&[u8]) -> Result<Vec<u8>>;

fn named(text: &str) -> Result<Named, &'static str> {
    text.split_once('=').map(|(name, path)| (name.into(), path.into())).ok_or("expected NAME=FILE")
}

/// The files that an expression's names stand for.
pub struct Operands {
    texts: BTreeMap<String, Vec<u8>>,
    plain: BTreeMap<String, Operand>,
}

impl Operands {
    /// Text is a table of integers, and any other file a ciphertext.
    fn read(given: &[Named], csv: &CsvArgs, wrap: &WrapArgs, import: Import) -> Result<Operands> {
        let mut all = Operands { texts: BTreeMap::new(), plain: BTreeMap::new() };
        for (name, path) in given {
            ensure!(!all.texts.contains_key(name) && !all.plain.contains_key(name), "{name} is given twice");
            let bytes = files::parse(path, |bytes| anyhow::Ok(bytes.to_vec()))?;
            if scotopic_text::decode(&bytes).is_err() {
                all.texts.insert(name.clone(), files::parse_read(path, &bytes, |bytes| wrap.operand(&import(bytes)?))?);
                continue;
            }
            let table = csv.integers_in(path, &bytes, |_| false)?;
            let plain = match table.shape.contains(&1) {
                true => Plain::Vector(table.values),
                false => Plain::Matrix(table.rows().map(Vec::from).collect()),
            };
            all.plain.insert(name.clone(), Operand::Plain(plain));
        }
        Ok(all)
    }

    fn files(&self) -> impl Iterator<Item = (&String, File<'_>)> {
        self.texts.iter().filter_map(|(name, text)| Some((name, File::parse(text, Kind::of(text)?).ok()?)))
    }

    /// That of the first ciphertext which states one.
    pub fn packing(&self) -> Option<Packing> {
        self.files().find_map(|(_, file)| Some(file.contents?.packing))
    }
}

#[derive(clap::Args)]
pub struct Compile {
    /// Names and integers with + - * and brackets; for BFV's slots also matrix @ x, x @ y, rotate(x, 3), swap(x), sum(x)
    #[arg(allow_hyphen_values = true)]
    expression: String,
    /// What a name stands for: a ciphertext, or a plain vector or matrix in CSV or JSON
    #[arg(value_name = OPERANDS, value_parser = named)]
    operands: Vec<Named>,
    #[command(flatten)]
    wrap: WrapArgs,
    #[command(flatten)]
    csv: CsvArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Compile {
    pub fn operands(&self, import: Import) -> Result<Operands> {
        Operands::read(&self.operands, &self.csv, &self.wrap, import)
    }

    fn circuit(&self, operands: &Operands, others: BTreeMap<String, Operand>, scheme: &dyn Scheme) -> Result<Vec<u8>> {
        let texts = operands.files().map(|(name, file)| (name.clone(), Operand::of(&file)));
        let all = others.into_iter().chain(texts).chain(operands.plain.clone()).collect();
        circuit::compile(&self.expression, &all, scheme, self.wrap.modular).map_err(advise)
    }

    /// Names with no file are ciphertexts, of at most `length` values.
    pub fn write(&self, operands: &Operands, scheme: &dyn Scheme, length: Option<usize>) -> Result<()> {
        let inputs = circuit::names(&self.expression)?.into_iter().map(|name| (name, Operand::Encrypted(length)));
        self.output.check()?.binary()?.write(&self.circuit(operands, inputs.collect(), scheme)?)
    }

    /// `export` gives the result's form.
    pub fn evaluate(
        &self,
        operands: &Operands,
        scheme: &dyn Scheme,
        compute: &ComputeArgs,
        export: Import,
    ) -> Result<()> {
        let (output, file) = (self.output.check()?.binary()?, self.circuit(operands, BTreeMap::new(), scheme)?);
        let (kind, key) = (scheme.label().kind, Key::File(&file));
        compute.run(|calls| output.write(&export(&circuit::run(calls, kind, key, &operands.texts).map_err(advise)?)?))
    }
}

#[derive(clap::Args)]
pub struct Run {
    /// A file from `compile`, which lasts for this request, or else the name of a stored one
    #[arg(long, value_name = "CIRCUIT")]
    key: PathBuf,
    /// The ciphertext for each of its inputs
    #[arg(value_name = OPERANDS, value_parser = named, required = true)]
    operands: Vec<Named>,
    #[command(flatten)]
    wrap: WrapArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    pub compute: ComputeArgs,
}

impl Run {
    pub fn send(&self, kind: Kind, import: Import, export: Import) -> Result<()> {
        let (output, read) = (self.output.check()?.binary()?, |path: &Path| {
            files::parse(path, |bytes| self.wrap.operand(&import(bytes)?))
        });
        let texts = self.operands.iter().map(|(name, path)| Ok((name.clone(), read(path)?)));
        let texts = texts.collect::<Result<BTreeMap<_, _>>>()?;
        ensure!(texts.len() == self.operands.len(), "a name is given twice");
        let key = self.compute.key(&self.key, |bytes| Ok(Circuit::parse(bytes).map(|_| bytes.to_vec())?))?;
        self.compute.run(|calls| output.write(&export(&circuit::run(calls, kind, key.key(), &texts).map_err(advise)?)?))
    }
}
