//! The one way to the cores: stage words, schedule kernels, run them, and read what they stored.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_check::{Library, Microcode};
use scotopic_isa::{DATA_WORDS, Destination, MODULUS_ROWS, PROGRAM_ROWS, Source};

use crate::{Accelerator, Error, Layout, Limbs, Memory, Place, Schedule, Script, WindowFull};

/// The cores, with some microcode loaded. Memories keep their contents from one [run](Job::run) to the next.
///
/// An open job has the fabric to itself. So until it is dropped, its operation may await only the job's own methods.
pub struct Job<'m, M = Library> {
    pub microcode: &'m M,
    pub memory: Memory,
    pub schedule: Schedule<'m, M>,
    /// What the cores are given again after a pause.
    loads: Vec<(Source, Destination, usize)>,
    results: Vec<(Place, usize)>,
    /// The list that a script is writing.
    list: Vec<u64>,
}

/// A job that has been described and not run, for a key to keep. It can run many times, on other operands.
pub struct Recording {
    microcode: &'static Library,
    schedule: Schedule<'static, Library>,
    layout: Layout,
    contents: Vec<(usize, Rc<Limbs>)>,
    is_public: bool,
    results: Vec<(Place, usize)>,
}

impl<'m, M: Microcode> Job<'m, M> {
    /// Loads the microcode into every core, so that nothing depends on an earlier job.
    pub(crate) fn open(accelerator: &Accelerator, microcode: &'m M) -> Result<Self, Error> {
        let geometry = accelerator.geometry();
        let (memory, schedule) =
            (Memory::new(accelerator, Layout::new(geometry))?, Schedule::new(microcode, geometry.cores));
        let mut job =
            Job { microcode, memory, schedule, loads: Vec::with_capacity(6), results: Vec::new(), list: Vec::new() };
        let (cores, address) = (job.schedule.all_cores(), 0);
        if !microcode.is_trusted() {
            job.load(Source::Zero, Destination::Data { cores, address }, DATA_WORDS);
            job.load(Source::Zero, Destination::Program { cores, address }, PROGRAM_ROWS);
        }
        let modulus = job.memory.stage(microcode.modulus())?;
        job.load(modulus.into(), Destination::Modulus { cores, address }, MODULUS_ROWS);
        job.broadcast(microcode.constants(), 0)?;
        let program = job.memory.stage_instructions(microcode.program())?;
        job.load(Source::Ddr(program), Destination::Program { cores, address }, microcode.first_free_row());
        Ok(job)
    }

    fn load(&mut self, from: Source, to: Destination, rows: usize) {
        self.schedule.copy(from, to, rows);
        self.loads.push((from, to, rows));
    }

    /// Gives every core these words, before any task since the last barrier, and again after a
    /// [checkpoint](Self::checkpoint).
    pub fn broadcast(&mut self, limbs: &[u64], address: usize) -> Result<(), WindowFull> {
        if !limbs.is_empty() {
            let (place, cores) = (self.memory.stage(limbs)?, self.schedule.all_cores());
            let words = limbs.len() / self.microcode.width().limbs();
            self.load(place.into(), Destination::Data { cores, address: address as u32 }, words);
        }
        Ok(())
    }

    /// Words for the cores to store. [`finish`](Self::finish) returns them, in the order of these calls.
    pub fn result(&mut self, words: usize) -> Result<Place, WindowFull> {
        self.memory.output(words).inspect(|&place| self.collect(place, words))
    }

    /// As [`result`](Self::result), at a place that [`Layout::output`] gave.
    pub fn collect(&mut self, place: Place, words: usize) {
        self.results.push((place, words));
    }

    /// Starts a task on this core, which still holds what its earlier tasks left.
    pub fn script_on(&mut self, core: usize) -> Script<'_, 'm, M> {
        Script::new(self.schedule.task_on(core), &mut self.memory, &mut self.list)
    }

    /// Runs all that has been scheduled, and waits for it.
    pub fn run(&mut self) -> Result<(), Error> {
        let lists = self.microcode.first_free_row()..self.schedule.last_list_row();
        if !lists.is_empty() {
            let rows = self.memory.device().used.get_or_insert_default().list_rows.get_or_insert(lists.clone());
            *rows = rows.start.min(lists.start)..rows.end.max(lists.end);
        }
        let plan = self.schedule.finish();
        let outcome = if plan.commands.is_empty() { Ok(()) } else { self.memory.run(&plan) };
        self.schedule.clear();
        outcome
    }

    /// Runs the job, and gives its [results](Self::result). The operation may pause here.
    pub async fn finish(mut self) -> Result<Vec<Limbs>, Error> {
        self.run()?;
        let results = self.results.iter().map(|&(place, words)| self.memory.read(place, words).into()).collect();
        self.memory.suspend();
        self.memory.accelerator.pause_if_due().await;
        Ok(results)
    }

    /// Whether the operation has had its slice. Only schedules decide that, so in constant time it is public.
    pub fn is_due(&mut self) -> bool {
        self.memory.device().expected.fills_a_slice()
    }

    /// Lets other requests run, if the operation has had its slice.
    ///
    /// All that is allocated in the window and in global memory comes back, as do the microcode and the broadcasts.
    /// The rest of the cores' memories does not. Meanwhile the heap holds those words, so
    /// [reserve](crate::Cores::reserve) room for them.
    pub async fn checkpoint(&mut self) -> Result<(), Error> {
        if !self.is_due() {
            return Ok(());
        }
        let live = self.memory.mark();
        let (spill, words) = (self.memory.output(live.global_words)?, live.global_words);
        self.schedule.barrier();
        if words > 0 {
            self.schedule.copy(Source::Global(0), spill.into(), words);
        }
        self.run()?;
        let beats = 0..self.memory.mark().beats;
        let saved = Limbs::from(self.memory.device().fabric.read(beats.clone()).as_flattened());
        self.memory.device().expected.beats += beats.len() as u64;
        self.memory.suspend();

        self.memory.accelerator.pause().await;

        self.memory.resume()?;
        self.memory.device().expected.beats += beats.len() as u64;
        self.memory.write(beats).copy_from_slice(saved.as_chunks().0);
        self.loads.iter().for_each(|&(from, to, rows)| self.schedule.copy(from, to, rows));
        if words > 0 {
            self.schedule.copy(spill.into(), Destination::Global(0), words);
        }
        self.run().map(|()| self.memory.release(live))
    }

    /// Runs what has been scheduled, and returns these words of an [`output`](Layout::output).
    pub fn fetch(&mut self, place: Place, words: usize) -> Result<Vec<u64>, Error> {
        self.run().map(|()| self.memory.read(place, words).to_vec())
    }

    /// Counts cache lines of a table that the firmware has read or written.
    pub fn count_probes(&mut self, probes: u64) {
        self.memory.device().count_probes(probes);
    }
}

impl Job<'static> {
    /// Closes a job that has not run.
    pub fn record(mut self) -> Recording {
        self.memory.share_staged();
        let Job { microcode, schedule, memory, results, .. } = self;
        let (layout, contents) = (memory.layout.clone(), memory.shared.clone());
        Recording { microcode, schedule, layout, contents, is_public: memory.is_public, results }
    }

    pub(crate) fn reopen(accelerator: &Accelerator, recording: &Recording) -> Result<Self, Error> {
        let Recording { microcode, schedule, layout, contents, is_public, results } = recording;
        let mut memory = Memory::new(accelerator, layout.clone())?;
        (memory.shared, memory.is_public) = (contents.clone(), *is_public);
        let (schedule, results) = (schedule.clone(), results.clone());
        Ok(Job { microcode, memory, schedule, loads: Vec::new(), results, list: Vec::new() })
    }
}
