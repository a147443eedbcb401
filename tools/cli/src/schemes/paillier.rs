//! The operands, results and calls of `paillier`, `mife` and `modular`.

use std::path::Path;

use anyhow::Result;
use scotopic_paillier_host::{Appliance, Error, Key, Plain, PublicKey};
use scotopic_protocol::api::KeyInfo;
use scotopic_protocol::limits::MAX_NAMED_FILE_BYTES;
use zeroize::Zeroizing;

use crate::compute::Calls;
use crate::{files, output};

/// As for a bare client, but each call adds to the counts of `--stats`.
impl Appliance for Calls {
    fn call(
        &self,
        route: &str,
        key: Option<Key>,
        options: &[(&str, &str)],
        files: &[&[u8]],
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        self.compute(route, key, options, files).map_err(|error| Error::Appliance(error.into()))
    }

    fn stored_keys(&self) -> Result<Vec<KeyInfo>, Error> {
        self.session.call(|client| client.keys()).map_err(|error| Error::Appliance(error.into()))
    }
}

pub fn warn_if_weak(key: &PublicKey) {
    key.weakness().inspect(output::warn);
}

/// The number that an argument is, unless a file has that name. A comma could mean three things there.
pub fn literal(argument: &Path) -> Option<Plain> {
    let text = argument.to_str().filter(|text| !text.contains(',') && !argument.exists())?;
    Plain::new(Vec::new(), vec![text.parse().ok()?]).ok()
}

/// A number, or a CSV file of them.
pub fn read_plain(argument: &Path) -> Result<Plain> {
    literal(argument).map_or_else(|| files::parse(argument, Plain::from_csv), Ok)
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
