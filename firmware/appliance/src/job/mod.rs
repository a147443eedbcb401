//! Builds and runs the jobs of one request. Memories keep their contents from job to job.

mod memory;
mod schedule;

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Pack, words};
use scotopic_isa::{Beat, Destination, Source, Status, Word};

pub use memory::{Memory, Place};
pub use schedule::{List, Schedule, Task};

use crate::Error;
use crate::fabric::Fabric;

/// A fabric, and the cycles that it has spent.
pub struct Device<F> {
    pub fabric: F,
    pub cycles: u64,
}

pub struct Job<'a, F> {
    pub pack: &'a CheckedPack,
    pub memory: Memory<'a, F>,
    pub schedule: Schedule<'a>,
    cycles: &'a mut u64,
}

impl<'a, F: Fabric> Job<'a, F> {
    /// Starts by loading the pack into every core, so nothing depends on an earlier request.
    pub fn begin(device: &'a mut Device<F>, pack: &'a CheckedPack) -> Result<Self, Error> {
        let mut schedule = Schedule::new(pack, device.fabric.geometry().cores);
        let mut memory = Memory::new(&mut device.fabric);
        let (cores, address) = (schedule.all_cores(), 0);
        let modulus = memory.stage(&pack.modulus)?;
        schedule.copy(modulus.into(), Destination::Modulus { cores, address }, pack.modulus.len());
        schedule.broadcast(memory.stage(&pack.constants)?, 0, pack.constants.len());
        let rows = List::first_row(pack);
        let program = memory.stage_beats(rows, |beats| {
            beats[rows - 1] = Beat::default();
            beats.as_flattened_mut()[..pack.program.len()].copy_from_slice(&pack.program);
        })?;
        schedule.copy(Source::Ddr(program), Destination::Program { cores, address }, rows);
        Ok(Job { pack, memory, schedule, cycles: &mut device.cycles })
    }

    /// Runs all that has been scheduled, and waits for it.
    pub fn run(&mut self) -> Result<(), Error> {
        let (commands, cycle_limit) = self.schedule.finish();
        let mark = self.memory.mark();
        let first = self.memory.stage_beats(commands.len(), |beats| beats.copy_from_slice(commands))? as usize;
        let completion = self.memory.fabric().run(first..first + commands.len(), cycle_limit);
        self.memory.release(mark);
        self.schedule.clear();
        *self.cycles += completion.cycles;
        match completion.status {
            Status::Done => Ok(()),
            status => Err(Error::Fabric(status)),
        }
    }

    /// Runs what has been scheduled, and returns these words.
    pub fn fetch(&mut self, place: Place, words: usize) -> Result<Vec<Word>, Error> {
        self.run()?;
        Ok(self.memory.read(place, words).to_vec())
    }

    /// One in Fp12.
    pub fn identity(&self) -> [Word; words::FP12] {
        let mut one = [Word::default(); words::FP12];
        one[0] = self.pack.constants[Pack::ONE];
        one
    }
}
