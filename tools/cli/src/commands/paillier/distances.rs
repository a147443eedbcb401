//! `scotopic paillier nearest`, `distances` and `unmask`.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use scotopic_paillier_host::database::{self, Layout};
use scotopic_paillier_host::distances::{self, Distances, Opened, Options};
use scotopic_paillier_host::{DEFAULT_BITS, Number, PrivateKey, read_table};
use scotopic_protocol::file::is_binary;
use scotopic_text::{Columns, Table};

use super::database::TableArgs;
use crate::compute::{ComputeArgs, KeySource};
use crate::files::{self, Output};
use crate::output;
use crate::schemes::paillier::{read_large, warn_if_weak};

#[derive(clap::Args)]
pub struct Query {
    /// CSV or a file from `paillier database`, which lasts for this request, or else the name of a stored one
    #[arg(long)]
    database: PathBuf,
    /// CSV with one row or one column; - for standard input
    query: PathBuf,
    #[command(flatten)]
    table: TableArgs,
    /// The private key, which stays on this host [default: a new one for this query]
    #[arg(long, value_name = "FILE")]
    private_key: Option<PathBuf>,
    /// Run in constant time, even if the database lacks that policy
    #[arg(long)]
    constant_time: bool,
    /// Do not re-randomise the reply
    #[arg(long)]
    deterministic: bool,
    /// Ask for a ciphertext for each row
    #[arg(long)]
    unpacked: bool,
    #[command(flatten)]
    compute: ComputeArgs,
}

impl Query {
    /// If both have a header, the query's columns are taken by the database's names.
    fn read_query(&self, names: &[String]) -> Result<Vec<Number>> {
        let names = if HashSet::<_>::from_iter(names.iter().map(|name| name.to_lowercase())).len() == names.len() {
            names
        } else {
            &[]
        };
        files::parse(&self.query, |bytes| {
            let table = read_table(bytes, Columns { label: None, names, names_from: "the database has" })?;
            ensure!(table.shape.contains(&1), "a query is one row, and this has {}", table.shape[0]);
            Ok(table.values)
        })
    }

    /// The database, its labels and the query.
    fn inputs(&self) -> Result<(KeySource, Vec<String>, Vec<Number>)> {
        let source = match self.compute.appliance.stored_key(&self.database) {
            Some(name) => KeySource::Stored(name.into()),
            None => match read_large(&self.database)? {
                file if is_binary(&file) => {
                    files::parse_read(&self.database, &file, Layout::parse)?;
                    KeySource::File(file)
                }
                file => {
                    let Table { shape: [_, columns], values, names, labels } =
                        files::parse_read(&self.database, &file, |bytes| self.table.read(bytes))?;
                    let query = self.read_query(&names)?;
                    let decimals =
                        self.table.decimals.or_else(|| Some(database::decimals(values.iter().chain(&query))));
                    let options = database::Options { decimals, ..Default::default() };
                    let file = database::build(&values, columns, &options, &mut rand::thread_rng())?;
                    return Ok((KeySource::File(file), labels, query));
                }
            },
        };
        ensure!(self.table.label_column.is_none(), "--label-column is for a database in CSV; no other holds labels");
        Ok((source, Vec::new(), self.read_query(&[])?))
    }

    /// `finish` gets the reply and the rows' labels.
    fn ask(&self, masked: bool, finish: impl FnOnce(Opened, &[String]) -> Result<()>) -> Result<()> {
        let ((source, labels, query), random) = (self.inputs()?, &mut rand::thread_rng());
        let key = match &self.private_key {
            Some(path) => files::parse(path, PrivateKey::from_bytes)?,
            None => PrivateKey::generate(DEFAULT_BITS, random)?,
        };
        warn_if_weak(key.public());
        let Query { constant_time, deterministic, unpacked, .. } = *self;
        let options = Options { decimals: self.table.decimals, masked, constant_time, deterministic, unpacked };
        self.compute.run(|calls| finish(distances::ask(calls, source.key(), &key, &query, options, random)?, &labels))
    }
}

fn print_all(distances: &Distances) -> Result<()> {
    (0..distances.values.len()).try_for_each(|row| output::print(distances.text(row)))
}

#[derive(clap::Args)]
pub struct Nearest {
    /// How many rows to print; they are counted from zero
    #[arg(short, long = "neighbours", value_name = "K", default_value = "1")]
    k: NonZeroUsize,
    #[command(flatten)]
    query: Query,
}

impl Nearest {
    pub fn run(self) -> Result<()> {
        self.query.ask(false, |opened, labels| {
            let distances = opened.distances()?;
            distances.nearest(self.k.get()).into_iter().try_for_each(|row| {
                let label = labels.get(row).map_or(String::new(), |label| format!("\t{}", output::printable(label)));
                output::print(format_args!("{row}\t{}{label}", distances.text(row)))
            })
        })
    }
}

#[derive(clap::Args)]
pub struct All {
    /// Ask for masked distances, and write this client's share of them to a file
    #[arg(long, value_name = "SHARE", requires = "private_key", conflicts_with = "deterministic")]
    masked: Option<PathBuf>,
    /// Replace the share's file if it exists
    #[arg(long, requires = "masked")]
    force: bool,
    #[command(flatten)]
    query: Query,
}

impl All {
    pub fn run(self) -> Result<()> {
        let share = self.masked.map(|path| Output::new(&path, self.force)).transpose()?;
        self.query.ask(share.is_some(), |opened, _| match share {
            Some(file) => file.secret().write(&opened.to_share()?),
            None => print_all(&opened.distances()?),
        })
    }
}

#[derive(clap::Args)]
pub struct Unmask {
    /// The file from `paillier database`
    #[arg(long, value_name = "FILE")]
    database: PathBuf,
    /// A client's file from `paillier distances --masked`
    share: PathBuf,
}

impl Unmask {
    pub fn run(self) -> Result<()> {
        let database = read_large(&self.database)?;
        files::parse_read(&self.database, &database, Layout::parse)?;
        print_all(&files::parse(&self.share, |share| distances::unmask(&database, share))?)
    }
}
