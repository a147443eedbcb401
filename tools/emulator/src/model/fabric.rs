use std::ops::Range;

use scotopic_appliance::fabric::{Completion, Fabric, Geometry};
use scotopic_isa::{Beat, Config};
use scotopic_model::Machine;

/// As on the board. Pages that no job touches take no memory.
const WINDOW_BEATS: usize = (128 << 20) / size_of::<Beat>();

/// The instruction-set simulator as the appliance's fabric.
pub struct Simulated {
    machine: Machine,
    config: Config,
}

impl Simulated {
    pub fn new(config: Config) -> Self {
        Self { machine: Machine::new(config, WINDOW_BEATS), config }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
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
        Completion { status, cycles }
    }

    fn instructions(&self) -> Option<u64> {
        None
    }
}
