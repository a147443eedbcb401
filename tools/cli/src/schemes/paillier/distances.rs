//! `scotopic paillier nearest`, `distances` and `unmask`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rand::rngs::OsRng;
use scotopic_paillier_host::database::{self, Layout};
use scotopic_paillier_host::distances::{self, Distances, Opened, Options};
use scotopic_paillier_host::{DEFAULT_BITS, Number, PrivateKey};
use scotopic_protocol::file::is_binary;
use scotopic_text::{self as text, Table};

use super::database::TableArgs;
use crate::compute::{Calls, ComputeArgs, KeySource};
use crate::files::{self, Output};
use crate::output;
use crate::schemes::paillier::operands::{parse_table, read_large, warn_if_weak};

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
    /// Let a database in CSV run faster, in a time that shows how sparse it is
    #[arg(long, conflicts_with = "constant_time")]
    variable_time: bool,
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
    fn read_query(&self, names: &[String], options: text::Options) -> Result<Vec<Number>> {
        let options = text::Options { names, names_from: "the database has", ..options };
        let table = parse_table(&self.query, &read_large(&self.query)?, &options)?;
        ensure!(
            table.shape.contains(&1),
            "{}: a query is one row, and this has {}",
            files::name(&self.query),
            table.shape[0]
        );
        Ok(table.values)
    }

    /// The database and its labels, and the query if the database is CSV, since that then takes the decimals of both.
    fn inputs(&self) -> Result<(KeySource, Vec<String>, Option<Vec<Number>>)> {
        let source = match self.compute.appliance.stored_key(&self.database)? {
            Some(name) => KeySource::Stored(name.into()),
            None => match read_large(&self.database)? {
                file if is_binary(&file) => {
                    files::parse_read(&self.database, &file, Layout::parse)?;
                    KeySource::File(file)
                }
                file => {
                    let Table { shape: [_, columns], values, names, labels, .. } =
                        self.table.read(&self.database, &file)?;
                    let query = self.read_query(&names, self.table.csv.dialect())?;
                    let decimals =
                        self.table.decimals.or_else(|| Some(database::decimals(values.iter().chain(&query))));
                    let options =
                        database::Options { decimals, constant_time: !self.variable_time, ..Default::default() };
                    let file = database::build(&values, columns, &options, &mut OsRng)?;
                    return Ok((KeySource::File(file), labels, Some(query)));
                }
            },
        };
        ensure!(self.table.label_column.is_none(), "--label-column is for a database in CSV; no other holds labels");
        ensure!(!self.variable_time, "--variable-time is for a database in CSV; any other keeps its own policy");
        files::claim_input(&self.query)?;
        Ok((source, Vec::new(), None))
    }

    /// `finish` gets the reply and the rows' labels.
    fn ask(&self, masked: bool, finish: impl FnOnce(Opened, &[String]) -> Result<()>) -> Result<()> {
        let ((source, labels, query), random) = (self.inputs()?, &mut OsRng);
        let key = match &self.private_key {
            Some(path) => files::parse(path, PrivateKey::from_bytes)?,
            None => PrivateKey::generate(DEFAULT_BITS, random)?,
        };
        warn_if_weak(key.public());
        let Query { constant_time, deterministic, unpacked, .. } = *self;
        let options = Options { decimals: self.table.decimals, masked, constant_time, deterministic, unpacked };
        let by_names =
            |calls: &Calls| self.read_query(&database::names(source.key(), calls)?, self.table.csv.options());
        self.compute.run(|calls| {
            let query = query.map_or_else(|| by_names(calls), Ok)?;
            finish(distances::ask(calls, source.key(), &key, &query, options, random)?, &labels)
        })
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
    #[arg(long)]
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
