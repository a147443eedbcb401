//! The firmware's ELF file, and copies of it with faults.

use std::fs;
use std::io::Write;
use std::ops::Range;

use object::{Object, ObjectSection, ObjectSymbol};
use tempfile::NamedTempFile;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../build/bare-metal/aarch64-unknown-none/release/firmware");

pub struct Firmware(pub Vec<u8>);

impl Firmware {
    pub fn read() -> Self {
        Self(fs::read(PATH).unwrap())
    }

    /// The places in the file of the functions whose names `is_chosen` takes.
    pub fn functions(&self, is_chosen: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
        let elf = object::File::parse(&*self.0).unwrap();
        let text = elf.section_by_name(".text").unwrap();
        let place = |address| (address - text.address() + text.file_range().unwrap().0) as usize;
        let symbols = elf.symbols().filter(|symbol| symbol.section_index() == Some(text.index()));
        let chosen = symbols.filter(|symbol| is_chosen(symbol.name().unwrap()));
        chosen.map(|symbol| place(symbol.address())..place(symbol.address() + symbol.size())).collect()
    }

    pub fn start_of(&self, name: &str) -> usize {
        self.functions(|symbol| symbol.contains(name)).first().expect(name).start
    }

    pub fn word(&self, at: usize) -> u32 {
        u32::from_le_bytes(self.0[at..][..4].try_into().unwrap())
    }

    pub fn patch(&mut self, at: usize, words: &[u32]) {
        self.0[at..][..4 * words.len()].copy_from_slice(&bytes_of(words));
    }
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn file_of(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}
