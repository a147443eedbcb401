//! Runs batches on a fabric, and wipes what they used.

use alloc::format;
use alloc::vec::Vec;

use scotopic_isa::{Beat, Command, DATA_WORDS, Destination, PROGRAM_ROWS, Source, Status};

use crate::fabric::Fabric;
use crate::{Batch, Error, Limbs, Mark, SLICE_CYCLES};

/// Many times what a wipe takes.
const WIPE_CYCLES: u32 = 1_000_000;
/// What a beat of the window costs the firmware, in the fabric's cycles, as a divisor. A batch that
/// moves much and computes little must end a slice too.
const BEATS_PER_CYCLE: usize = 2;

pub struct Slice<'f, F> {
    fabric: &'f mut F,
    used: Mark,
    /// How far into the window the batches reached that were not public.
    secret_beats: usize,
    /// From the schedules, so that in constant time it is public.
    cycles: u64,
}

impl<'f, F: Fabric> Slice<'f, F> {
    pub fn new(fabric: &'f mut F) -> Self {
        Slice { fabric, used: Mark::default(), secret_beats: 0, cycles: 0 }
    }

    pub fn is_due(&self) -> bool {
        self.cycles >= SLICE_CYCLES
    }

    /// Returns the batch's outputs.
    pub fn run(&mut self, mut batch: Batch) -> Result<Vec<Limbs>, Error> {
        let (plan, inputs) = (batch.schedule.finish(), &mut batch.inputs);
        let first = inputs.layout.allocate(plan.commands.len())?;
        let Mark { beats, global_words } = inputs.layout.most();
        self.used = Mark { beats: beats.max(self.used.beats), global_words: global_words.max(self.used.global_words) };
        if !batch.public {
            self.secret_beats = beats.max(self.secret_beats);
        }
        self.cycles += plan.cycles + (beats / BEATS_PER_CYCLE) as u64;
        let shared = inputs.shared.iter().map(|(first, limbs)| (*first, &**limbs));
        for (first, limbs) in inputs.owned.iter().map(|(first, limbs)| (*first, limbs)).chain(shared) {
            self.write(first, limbs.as_chunks().0);
        }
        self.start(first, plan.commands, plan.cycle_limit).map_err(|status| {
            Error::fault(format!("a job ended with the status {}, and the fabric has been reset", status.name()))
        })?;
        let outputs = batch.outputs.iter();
        Ok(outputs.map(|&(place, words)| self.fabric.read(place.beats(words)).as_flattened().into()).collect())
    }

    /// Lists show addresses and counts, so the whole program memory goes too.
    pub fn wipe(mut self) -> Result<(), Error> {
        if self.used.beats == 0 {
            return Ok(());
        }
        let (cores, address) = (((1u64 << self.fabric.geometry().cores) - 1) as u32, 0);
        let commands = [
            (Destination::Data { cores, address }, DATA_WORDS),
            (Destination::Program { cores, address }, PROGRAM_ROWS),
            (Destination::Global(0), self.used.global_words.max(1)),
        ]
        .map(|(to, rows)| Command::Copy { from: Source::Zero, to, length: rows as u16 }.encode());
        // A wipe that fails has reset the fabric, so a second may succeed.
        let wiped = self.start(0, &commands, WIPE_CYCLES).or_else(|_| self.start(0, &commands, WIPE_CYCLES));
        self.fabric.write(0..self.secret_beats.max(commands.len()), |beats| beats.fill(Beat::default()));
        wiped.map_err(|_| Error::fault("the fabric runs no job, even after a reset"))
    }

    fn write(&mut self, first: usize, beats: &[Beat]) {
        self.fabric.write(first..first + beats.len(), |window| window.copy_from_slice(beats));
    }

    fn start(&mut self, first: usize, commands: &[Beat], cycle_limit: u32) -> Result<(), Status> {
        self.write(first, commands);
        match self.fabric.run(first..first + commands.len(), cycle_limit).status {
            Status::Done => Ok(()),
            status => {
                self.fabric.reset();
                Err(status)
            }
        }
    }
}
