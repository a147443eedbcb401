//! Reading a table into this process, for the simulator.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::Result;
use scotopic_quadratic::table::{Loader, Table};
use scotopic_schemes::Curve;

/// Reads a table file for this curve, without a second copy in memory.
pub fn read_table(curve: Curve, path: &Path) -> Result<Table> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut loader = Loader::new(curve.name(), file.get_ref().metadata()?.len());
    while let piece @ [_, ..] = file.fill_buf()? {
        loader.feed(piece)?;
        let length = piece.len();
        file.consume(length);
    }
    Ok(loader.finish()?)
}
