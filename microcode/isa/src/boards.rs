//! The chips, boards and configurations of `boards.toml`, which explains each value.

use crate::Width;

include!(concat!(env!("OUT_DIR"), "/boards.rs"));

/// What a board's programmable logic has.
#[derive(Clone, Copy, Debug)]
pub struct Board {
    pub name: &'static str,
    pub dsps: u64,
    pub luts: u64,
    pub flip_flops: u64,
    pub bram36s: u64,
    pub urams: u64,
}

impl Board {
    pub fn named(name: &str) -> Option<Board> {
        BOARDS.iter().copied().find(|board| board.name == name)
    }
}

/// A size of the fabric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub name: &'static str,
    pub board: Option<&'static str>,
    pub width: Width,
    pub cores: usize,
    pub global_words: usize,
}

impl Config {
    /// The one with the most cores of this width.
    pub fn largest(width: Width) -> Option<Config> {
        CONFIGS.iter().copied().filter(|config| config.width == width).max_by_key(|config| config.cores)
    }

    pub fn named(name: &str) -> Option<Config> {
        CONFIGS.iter().copied().find(|config| config.name == name)
    }
}
