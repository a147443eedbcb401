//! The operands and results of `paillier`, `mife` and `modular`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use scotopic_paillier_host::{Number, Plain, PublicKey, read_table};
use scotopic_protocol::limits::MAX_NAMED_FILE_BYTES;
use scotopic_text::{Options, Table};
use zeroize::Zeroizing;

use crate::{csv, files, output};

pub fn warn_if_weak(key: &PublicKey) {
    key.weakness().inspect(output::warn);
}

/// A number, or a file.
#[derive(Clone)]
pub struct Operand(pub PathBuf);

impl Operand {
    /// The number that it is. A comma could mean three things there.
    pub fn literal(&self) -> Result<Option<Plain>> {
        let number = self.0.to_str().filter(|text| !text.contains(',')).and_then(|text| text.parse().ok());
        let Some(number) = number else { return Ok(None) };
        files::check_not_shadowed(&self.0, "a number")?;
        Ok(Some(Plain::new(Vec::new(), vec![number])?))
    }

    pub fn read(&self, options: &Options) -> Result<Plain> {
        let from_file = || files::in_file(&self.0, Plain::from_table(self.table(options)?));
        self.literal()?.map_or_else(from_file, Ok)
    }

    pub fn table(&self, options: &Options) -> Result<Table<Number>> {
        parse_table(&self.0, &read_large(&self.0)?, options)
    }
}

/// clap takes only the plainest negative numbers for values, so an operand allows any hyphen, and refuses flags itself.
impl FromStr for Operand {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Operand, Self::Err> {
        let is_flag = text.len() > 1 && text.starts_with('-') && text.parse::<Number>().is_err();
        if is_flag { Err("it is neither a number nor one of this command's flags") } else { Ok(Operand(text.into())) }
    }
}

pub fn parse_table(path: &Path, bytes: &[u8], options: &Options) -> Result<Table<Number>> {
    files::parse_read(path, bytes, |bytes| read_table(bytes, options)).inspect(|table| csv::tell(path, &table.notes))
}

/// A file that may be an array, and so larger than other inputs.
pub fn read_large(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    files::read(path, MAX_NAMED_FILE_BYTES as u64).map(Zeroizing::new)
}

/// One value a line, or for a matrix one row, as CSV.
pub fn print_array(shape: &[usize], values: impl IntoIterator<Item = impl ToString>) -> Result<()> {
    let cells: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    let columns = if let [_, .., columns] = *shape { columns } else { 1 };
    cells.chunks(columns).try_for_each(|row| output::print(row.join(",")))
}
