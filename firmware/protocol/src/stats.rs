//! What a request cost, and the time derived from it.

use alloc::string::String;
use core::iter::Sum;
use core::ops::{Add, Sub};

use scotopic_isa::boards::{Chip, DEFAULT_CHIP};
use serde::{Deserialize, Serialize};

/// What did some work.
#[derive(Clone, Copy, Debug)]
pub struct Engine<'a> {
    pub name: &'a str,
    pub chip: &'static Chip,
}

/// Measured work. A difference of two running totals gives the work between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub fabric_cycles: u64,
    /// `None` where the engine cannot count them.
    pub firmware_instructions: Option<u64>,
    pub table_probes: u64,
}

impl Counts {
    /// No work, and the identity of addition.
    pub const ZERO: Counts = Counts { fabric_cycles: 0, firmware_instructions: Some(0), table_probes: 0 };

    /// The time that this work would take on the default chip, with no credit for overlap.
    pub fn device_ms(&self) -> Option<f64> {
        self.device_ms_on(DEFAULT_CHIP)
    }

    pub fn device_ms_on(&self, chip: &Chip) -> Option<f64> {
        Some(
            self.fabric_cycles as f64 / (f64::from(chip.megahertz) * 1e3)
                + self.firmware_instructions? as f64 / (f64::from(chip.processor_megahertz) * 1e3)
                + self.table_probes as f64 * (chip.probe_nanos as f64 / 1e6),
        )
    }

    fn combine(self, other: Counts, operation: fn(u64, u64) -> u64) -> Counts {
        let instructions = self.firmware_instructions.zip(other.firmware_instructions);
        Counts {
            fabric_cycles: operation(self.fabric_cycles, other.fabric_cycles),
            firmware_instructions: instructions.map(|(a, b)| operation(a, b)),
            table_probes: operation(self.table_probes, other.table_probes),
        }
    }
}

impl Add for Counts {
    type Output = Counts;

    fn add(self, other: Counts) -> Counts {
        self.combine(other, u64::saturating_add)
    }
}

impl Sub for Counts {
    type Output = Counts;

    fn sub(self, earlier: Counts) -> Counts {
        self.combine(earlier, u64::saturating_sub)
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(counts: I) -> Counts {
        counts.fold(Counts::ZERO, Add::add)
    }
}

/// The JSON form of [`Counts`]. A mean has fractional counts: `Stats<f64>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stats<N = u64> {
    pub engine: String,
    pub fabric_cycles: N,
    pub firmware_instructions: Option<N>,
    pub table_probes: N,
    /// Derived from the counts, not measured.
    pub device_ms: Option<f64>,
}

impl Add for Stats {
    type Output = Stats;

    fn add(self, other: Stats) -> Stats {
        let Counts { fabric_cycles, firmware_instructions, table_probes } = self.counts() + other.counts();
        let device_ms = self.device_ms.zip(other.device_ms).map(|(one, other)| one + other);
        Stats { engine: other.engine, fabric_cycles, firmware_instructions, table_probes, device_ms }
    }
}

impl Stats {
    pub fn new(engine: Engine, counts: Counts) -> Stats {
        Stats {
            engine: engine.name.into(),
            fabric_cycles: counts.fabric_cycles,
            firmware_instructions: counts.firmware_instructions,
            table_probes: counts.table_probes,
            device_ms: counts.device_ms_on(engine.chip),
        }
    }

    pub fn counts(&self) -> Counts {
        Counts {
            fabric_cycles: self.fabric_cycles,
            firmware_instructions: self.firmware_instructions,
            table_probes: self.table_probes,
        }
    }

    /// The mean over `items` items.
    pub fn per(&self, items: usize) -> Stats<f64> {
        let mean = |total: u64| total as f64 / items as f64;
        Stats {
            engine: self.engine.clone(),
            fabric_cycles: mean(self.fabric_cycles),
            firmware_instructions: self.firmware_instructions.map(mean),
            table_probes: mean(self.table_probes),
            device_ms: self.device_ms.map(|total| total / items as f64),
        }
    }
}
