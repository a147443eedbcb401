//! `scotopic paillier database`.

use std::path::PathBuf;

use anyhow::Result;
use scotopic_paillier_host::{Error, Number, PublicKey, database, read_table};
use scotopic_text::{Columns, Table};

use crate::arguments::OutputArgs;
use crate::files;
use crate::schemes::paillier::warn_if_weak;

/// How to read a database's CSV.
#[derive(clap::Args)]
pub struct TableArgs {
    /// A column that is not a coordinate: its name, its number from 1, first or last
    #[arg(long, value_name = "COLUMN")]
    pub label_column: Option<String>,
    /// Round to this many decimals [default: round nothing]
    #[arg(long, value_name = "N")]
    pub decimals: Option<usize>,
}

impl TableArgs {
    pub fn read(&self, bytes: &[u8]) -> Result<Table<Number>, Error> {
        read_table(bytes, Columns { label: self.label_column.as_deref(), ..Columns::default() })
    }
}

#[derive(clap::Args)]
pub struct Build {
    /// A point on each row
    csv: PathBuf,
    #[command(flatten)]
    table: TableArgs,
    /// Have every query run in constant time
    #[arg(long)]
    constant_time: bool,
    /// A public key that may get masked distances; take only one that you know was made honestly
    #[arg(long = "recipient", value_name = "FILE")]
    recipients: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Build {
    pub fn run(self) -> Result<()> {
        let (output, table) = (self.output.check()?.secret(), files::parse(&self.csv, |bytes| self.table.read(bytes))?);
        let recipients = self.recipients.iter().map(|path| files::parse(path, PublicKey::from_bytes));
        let recipients = recipients.collect::<Result<Vec<_>>>()?;
        recipients.iter().for_each(warn_if_weak);
        let options =
            database::Options { decimals: self.table.decimals, constant_time: self.constant_time, recipients };
        output.write(&database::build(&table.values, table.shape[1], &options, &mut rand::thread_rng())?)
    }
}
