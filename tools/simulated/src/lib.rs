//! The instruction-set simulator as the appliance's fabric.

mod tap;

use std::ops::Range;

use scotopic_compute::budget::Budget;
use scotopic_compute::fabric::{Completion, Fabric, Geometry};
use scotopic_compute::{Cores, Error, Pending, Running};
use scotopic_isa::{Beat, Config};
use scotopic_model::Machine;
use scotopic_store::Random;

pub use tap::{Tap, Tapped};

/// As on the board. Pages that no job touches take no memory.
const WINDOW_BEATS: usize = (128 << 20) / size_of::<Beat>();

pub struct Simulated {
    machine: Machine,
    config: Config,
    cycles: u64,
}

impl Simulated {
    pub fn new(config: Config) -> Self {
        Self { machine: Machine::new(config, WINDOW_BEATS), config, cycles: 0 }
    }

    /// Of all jobs so far.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }
}

/// Runs every slice of a scheme's operation with no appliance around it, as the scheme's tests do. Its
/// random numbers come from `seed`.
pub fn finish<T>(fabric: &mut impl Fabric, seed: &[u8], start: impl FnOnce(Cores) -> Pending<T>) -> Result<T, Error> {
    let mut running = Running::new(fabric.geometry(), Random::new(seed), Budget::new(usize::MAX), start);
    loop {
        if let Some(result) = running.advance(fabric)? {
            return Ok(result);
        }
    }
}

impl Fabric for Simulated {
    const ENGINE: &'static str = "model";

    fn geometry(&self) -> Geometry {
        let Config { width, cores, global_words, .. } = self.config;
        Geometry { width, cores, global_words, window_beats: WINDOW_BEATS }
    }

    fn write<T>(&mut self, range: Range<usize>, fill: impl FnOnce(&mut [Beat]) -> T) -> T {
        fill(&mut self.machine.window_mut()[range])
    }

    fn read(&mut self, range: Range<usize>) -> &[Beat] {
        &self.machine.window()[range]
    }

    fn run(&mut self, commands: Range<usize>, cycle_limit: u32) -> Completion {
        let (status, cycles) = self.machine.run(commands, cycle_limit);
        self.cycles += cycles;
        Completion { status, cycles }
    }

    fn instructions(&self) -> Option<u64> {
        None
    }
}
