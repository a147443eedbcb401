//! `scotopic paillier database`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rand::rngs::OsRng;
use scotopic_paillier_host::{Number, PublicKey, database};
use scotopic_text::{Options, Table};

use crate::arguments::OutputArgs;
use crate::csv::CsvArgs;
use crate::files;
use crate::schemes::paillier::operands::{parse_table, read_large, warn_if_weak};
use crate::schemes::timing::TimingArgs;

/// How to read a database's CSV.
#[derive(clap::Args)]
pub struct TableArgs {
    /// A column that is not a coordinate: its name, its number from 1, first or last
    #[arg(long, value_name = "COLUMN")]
    pub label_column: Option<String>,
    /// Round to this many decimals [default: round nothing]
    #[arg(long, value_name = "N")]
    pub decimals: Option<usize>,
    #[command(flatten)]
    pub csv: CsvArgs,
}

impl TableArgs {
    pub fn read(&self, path: &Path, bytes: &[u8]) -> Result<Table<Number>> {
        let mut table =
            parse_table(path, bytes, &Options { label: self.label_column.as_deref(), ..self.csv.options() })?;
        table.labels.retain(|_| self.label_column.is_some());
        Ok(table)
    }
}

#[derive(clap::Args)]
pub struct Build {
    /// A point on each row
    csv: PathBuf,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    timing: TimingArgs,
    /// A public key that may get masked distances; take only one that you know was made honestly
    #[arg(long = "recipient", value_name = "FILE")]
    recipients: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Build {
    pub fn run(self) -> Result<()> {
        let (output, table) = (self.output.check()?.secret(), self.table.read(&self.csv, &read_large(&self.csv)?)?);
        let recipients = self.recipients.iter().map(|path| files::parse(path, PublicKey::from_bytes));
        let recipients = recipients.collect::<Result<Vec<_>>>()?;
        recipients.iter().for_each(warn_if_weak);
        let options = database::Options {
            decimals: self.table.decimals,
            constant_time: self.timing.is_constant(),
            recipients,
            names: table.names,
        };
        output.write(&database::build(&table.values, table.shape[1], &options, &mut OsRng)?)
    }
}
