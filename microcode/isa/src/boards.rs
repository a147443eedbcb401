//! The chips, boards and configurations of `boards.toml`, which explains each value.

use core::ops::{Range, RangeInclusive};

use crate::{Beat, Width};

include!(concat!(env!("OUT_DIR"), "/boards.rs"));

/// A processing system, and the kind of programmable logic beside it.
#[derive(Debug, PartialEq, Eq)]
pub struct Chip {
    pub name: &'static str,
    pub family: &'static str,
    pub registers: usize,
    pub interrupt: usize,
    pub port_bits: usize,
    pub megahertz: u32,
    pub megahertz_range: RangeInclusive<u32>,
    pub processor_megahertz: u32,
    pub probe_nanos: u64,
    pub line_nanos: u64,
    pub instruction_ratio: u64,
    pub limits: Limits,
    pub window: Range<usize>,
    /// Every region, by its name.
    pub memory: &'static [(&'static str, Range<u64>)],
    pub rust_target: &'static str,
    pub qemu: &'static str,
    pub qemu_machine: &'static str,
}

/// In bytes.
#[derive(Debug, PartialEq, Eq)]
pub struct Limits {
    pub tables: usize,
    pub requests: usize,
    /// For the stored keys, and again for those that one request brings.
    pub keys: usize,
    pub store: usize,
}

impl Chip {
    pub fn named(name: &str) -> Option<&'static Chip> {
        CHIPS.iter().copied().find(|chip| chip.name == name)
    }

    pub const fn window_beats(&self) -> usize {
        (self.window.end - self.window.start) / size_of::<Beat>()
    }

    /// The cycles of a beat, if the fabric's ports share a narrower one.
    pub const fn funnel_cycles(&self) -> Option<u64> {
        let beat_bits = 8 * size_of::<Beat>();
        if self.port_bits < beat_bits { Some((beat_bits / self.port_bits) as u64) } else { None }
    }
}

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
    pub chip: &'static Chip,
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
