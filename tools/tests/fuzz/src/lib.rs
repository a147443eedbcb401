//! What must hold of each parser for any input: it does not panic or hang, and what it accepts is sound.
//!
//! Each module has `check`, which says whether the input was accepted, and `seeds`, which are.

pub mod backup;
pub mod card;
pub mod data;
pub mod files;
pub mod http;
pub mod integers;
pub mod lattice;
pub mod learn;
pub mod pack;
pub mod paillier;
pub mod schemes;
pub mod table;
pub mod text;

use std::fs;
use std::path::Path;

pub struct Target {
    pub name: &'static str,
    pub check: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($name:ident),+) => {
        [$(Target { name: stringify!($name), check: $name::check, seeds: $name::seeds }),+]
    };
}

pub const TARGETS: &[Target] =
    &targets!(backup, card, data, files, http, integers, lattice, learn, pack, paillier, schemes, table, text);

/// Files of the first format version.
fn samples(names: &[&str]) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../cli/tests/samples/v1");
    names.iter().map(|name| fs::read(folder.join(name)).unwrap()).collect()
}
