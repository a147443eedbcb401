//! Builds and runs the jobs of one operation. Memories keep their contents from job to job, and
//! are wiped after the last.

mod list;
mod masks;
mod memory;
mod meter;

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Microcode, Purpose};
use scotopic_isa::{Beat, DATA_WORDS, Destination, MODULUS_ROWS, PROGRAM_ROWS, Source, Status};

pub use list::{List, Lists};
pub use masks::fill_masks;
pub use memory::Memory;
pub use meter::{Meter, TIMELINE_JOBS};
pub use scotopic_compute::Place;

use crate::Error;
use crate::fabric::Fabric;

pub type Schedule<'a> = scotopic_compute::Schedule<'a, CheckedPack>;
pub type Task<'s, 'a> = scotopic_compute::Task<'s, 'a, CheckedPack>;

pub struct Device<F> {
    pub fabric: F,
    pub meter: Meter,
}

pub struct Job<'a, F> {
    pub pack: &'a CheckedPack,
    pub memory: Memory<'a, F>,
    pub schedule: Schedule<'a>,
    meter: &'a mut Meter,
}

impl<F: Fabric> Device<F> {
    /// Loads the pack into every core, so that nothing depends on an earlier operation, and wipes
    /// what `operation` used, whether or not it succeeds.
    pub fn with<T>(
        &mut self,
        pack: &CheckedPack,
        operation: impl FnOnce(&mut Job<F>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.meter.begin();
        let schedule = Schedule::new(pack, self.fabric.geometry().cores);
        let mut job = Job { pack, memory: Memory::new(&mut self.fabric), schedule, meter: &mut self.meter };
        let result = job.load_pack().and_then(|()| operation(&mut job));
        // A wipe that fails has reset the fabric, so a second may succeed.
        let wiped = job.wipe().or_else(|_| job.wipe()).map_err(|_| Error::FabricLost);
        wiped.and(result)
    }
}

impl<F: Fabric> Job<'_, F> {
    fn load_pack(&mut self) -> Result<(), Error> {
        let (pack, cores, address) = (self.pack, self.schedule.all_cores(), 0);
        if pack.purpose == Purpose::Pairing {
            // Every operation has wiped after itself, but nobody has vouched for this code.
            self.schedule.copy(Source::Zero, Destination::Data { cores, address }, DATA_WORDS);
            self.schedule.copy(Source::Zero, Destination::Program { cores, address }, PROGRAM_ROWS);
        }
        let modulus = self.memory.stage(&pack.modulus)?;
        self.schedule.copy(modulus.into(), Destination::Modulus { cores, address }, MODULUS_ROWS);
        self.schedule.broadcast(self.memory.stage(&pack.constants)?, 0, pack.constants.len() / pack.width.limbs());
        let rows = pack.first_free_row();
        let program = self.memory.stage_beats(rows, |beats| {
            beats[rows - 1] = Beat::default();
            beats.as_flattened_mut()[..pack.program.len()].copy_from_slice(&pack.program);
        })?;
        self.schedule.copy(Source::Ddr(program), Destination::Program { cores, address }, rows);
        Ok(())
    }

    fn wipe(&mut self) -> Result<(), Error> {
        self.schedule.clear();
        self.memory.release(Default::default());
        let (cores, lists) = (self.schedule.all_cores(), self.pack.first_free_row() as u32);
        let areas = [
            (Destination::Data { cores, address: 0 }, DATA_WORDS),
            (Destination::Program { cores, address: lists }, self.schedule.longest_list()),
            (Destination::Global(0), self.memory.most().global_words),
        ];
        for (area, rows) in areas.into_iter().filter(|&(_, rows)| rows > 0) {
            self.schedule.copy(Source::Zero, area, rows);
        }
        let outcome = self.run();
        self.memory.wipe_window();
        self.meter.expect_moves(self.memory.beats_moved());
        outcome
    }

    /// Runs all that has been scheduled, and waits for it.
    pub fn run(&mut self) -> Result<(), Error> {
        let plan = self.schedule.finish();
        let (mark, count) = (self.memory.mark(), plan.commands.len());
        let first = self.memory.stage_beats(count, |beats| beats.copy_from_slice(plan.commands))? as usize;
        self.meter.start_job(self.memory.fabric().instructions(), count, plan.cycles);
        let completion = self.memory.fabric().run(first..first + count, plan.cycle_limit);
        self.meter.end_job(completion.cycles);
        self.memory.release(mark);
        self.schedule.clear();
        match completion.status {
            Status::Done => Ok(()),
            status => {
                self.memory.fabric().reset();
                self.meter.resets += 1;
                Err(Error::Fabric(status))
            }
        }
    }

    /// Whether the operation has had its slice of time, and should pause if it can. Only the
    /// schedule decides that, so in constant time it is public.
    pub fn is_due(&self) -> bool {
        self.meter.is_due()
    }

    /// Runs what has been scheduled, and returns these words.
    pub fn fetch(&mut self, mut place: Place, words: usize) -> Result<Vec<u64>, Error> {
        if place.is_global() {
            let global = core::mem::replace(&mut place, self.memory.output(words)?);
            self.schedule.barrier();
            self.schedule.copy(global.into(), place.into(), words);
        }
        self.run()?;
        Ok(self.memory.read(place, words).to_vec())
    }

    pub fn count_probes(&mut self, probes: u64) {
        self.meter.add_probes(probes);
        self.memory.fabric().probed(probes);
    }
}
