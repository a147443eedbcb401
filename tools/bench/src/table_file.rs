//! Reading a table into this process, for the simulator and the baseline.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use scotopic_appliance::table::{Loader, Table};
use scotopic_schemes::Curve;

use crate::Error;

/// Reads a table file for this curve, without a second copy in memory.
pub fn read_table(curve: Curve, path: &Path) -> Result<Table, Error> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut loader = Loader::new(curve.name(), file.get_ref().metadata()?.len());
    while let piece @ [_, ..] = file.fill_buf()? {
        loader.feed(piece)?;
        let length = piece.len();
        file.consume(length);
    }
    Ok(loader.finish()?)
}
