//! The instruction-set simulator as the appliance's fabric.

mod tap;

use std::ops::Range;

use scotopic_compute::fabric::{Completion, Fabric, Geometry};
use scotopic_compute::{Accelerator, Cores, Error, Pending};
use scotopic_isa::{Beat, Config};
use scotopic_simulator::Machine;
pub use tap::{Tap, Tapped};

pub struct Simulated {
    machine: Machine,
    config: Config,
}

impl Simulated {
    pub fn new(config: Config) -> Self {
        // Pages that no job touches take no memory.
        Self { machine: Machine::new(config, config.chip.window_beats()), config }
    }

    pub fn machine(&self) -> &Machine {
        &self.machine
    }
}

/// The simulator in this configuration, which must exist.
pub fn accelerator(config: &str) -> Accelerator {
    Accelerator::new(Simulated::new(Config::named(config).expect("it is a configuration")))
}

/// Runs every slice of a scheme's operation with no appliance around it, as the scheme's tests do. Its random numbers
/// come from `seed`.
pub fn finish<T>(accelerator: &Accelerator, seed: &[u8], start: impl FnOnce(Cores) -> Pending<T>) -> Result<T, Error> {
    let cores = Cores::alone(accelerator, seed);
    cores.block_on(start(cores.clone()))
}

impl Fabric for Simulated {
    fn engine(&self) -> &'static str {
        "model"
    }

    fn geometry(&self) -> Geometry {
        let Config { chip, width, cores, global_words, .. } = self.config;
        Geometry { chip, width, cores, global_words, megahertz: chip.megahertz, window_beats: chip.window_beats() }
    }

    fn window(&mut self, range: Range<usize>) -> &mut [Beat] {
        &mut self.machine.window_mut()[range]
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
