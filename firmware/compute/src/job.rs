//! The one way to the cores: stage words, schedule kernels, run them, and read what they stored.

use alloc::rc::Rc;
use alloc::vec::Vec;

use scotopic_check::{Library, Microcode};
use scotopic_isa::{DATA_WORDS, Destination, MODULUS_ROWS, PROGRAM_ROWS, Source};

use crate::accelerator::Awaited;
use crate::{Accelerator, Error, Inflow, Layout, Limbs, Mark, Memory, Pace, Place, Schedule, Script, WindowFull};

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
}

impl<'m, M: Microcode> Job<'m, M> {
    /// Loads the microcode into every core, so that nothing depends on an earlier job.
    pub(crate) fn open(accelerator: &Accelerator, microcode: &'m M) -> Result<Self, Error> {
        Job::with(Memory::new(accelerator, Layout::new(accelerator.geometry()))?, microcode)
    }

    /// Goes on with other microcode, once all that was scheduled has [started](Self::start). The window and global
    /// memory keep their contents.
    pub fn switch<N: Microcode>(self, microcode: &N) -> Result<Job<'_, N>, Error> {
        Job::with(self.memory, microcode)
    }

    fn with(memory: Memory, microcode: &'m M) -> Result<Self, Error> {
        let schedule = Schedule::new(microcode, memory.geometry());
        let mut job =
            Job { microcode, memory, schedule, loads: Vec::with_capacity(6), results: Vec::new(), list: Vec::new() };
        let (cores, address) = (job.schedule.all_cores(), 0);
        if !microcode.is_trusted() {
            job.load(Source::Zero, Destination::Data { cores, address }, DATA_WORDS);
            job.load(Source::Zero, Destination::Program { cores, address }, PROGRAM_ROWS);
        }
        let modulus = job.memory.stage_public(microcode.modulus())?;
        job.load(modulus.into(), Destination::Modulus { cores, address }, MODULUS_ROWS);
        if !microcode.constants().is_empty() {
            let constants = job.memory.stage_public(microcode.constants())?;
            job.broadcast_from(constants, 0, microcode.constants().len() / microcode.width().limbs());
        }
        let program = job.memory.stage_public(microcode.program())?;
        job.load(program.into(), Destination::Program { cores, address }, microcode.first_free_row());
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
            let place = self.memory.stage(limbs)?;
            self.broadcast_from(place, address, limbs.len() / self.microcode.width().limbs());
        }
        Ok(())
    }

    /// As [`broadcast`](Self::broadcast), for words that have been staged.
    pub fn broadcast_from(&mut self, place: Place, address: usize, words: usize) {
        self.load(place.into(), Destination::Data { cores: self.schedule.all_cores(), address: address as u32 }, words);
    }

    /// Words for the cores to store. [`finish`](Self::finish) returns them, in the order of these calls.
    pub fn result(&mut self, words: usize) -> Result<Place, WindowFull> {
        self.memory.output(words).inspect(|&place| self.results.push((place, words)))
    }

    /// Starts a task on this core, which still holds what its earlier tasks left.
    pub fn script_on(&mut self, core: usize) -> Script<'_, 'm, M> {
        Script::new(self.schedule.task_on(core), &mut self.memory, &mut self.list)
    }

    /// Runs all that has been scheduled, and sleeps until it has ended.
    pub fn run(&mut self) -> Result<(), Error> {
        let mark = self.memory.mark();
        let outcome = self.memory.finish().and_then(|()| self.submit());
        self.memory.layout.release(mark);
        outcome.and_then(|()| self.memory.finish())
    }

    /// Starts all that has been scheduled, after a [wait](Self::wait) for what was started before. The caller can
    /// prepare the next run meanwhile.
    pub async fn start(&mut self) -> Result<(), Error> {
        if self.schedule.is_empty() {
            return Ok(());
        }
        self.wait().await?;
        self.submit()
    }

    /// Waits for what was started. Unless there is a deadline, the network is served meanwhile.
    pub async fn wait(&mut self) -> Result<(), Error> {
        // Cleaning what has been staged since then costs no time now.
        self.memory.flush();
        let device = self.memory.device();
        if device.is_running() && !device.has_deadline {
            self.memory.park(Awaited::Run).await;
        }
        self.memory.finish()
    }

    /// Waits for the first `bytes` of a body. It gives up if another request wants the cores, so that no slow client
    /// holds them.
    pub async fn has_received(&mut self, body: &Rc<Inflow>, bytes: usize) -> bool {
        // It parks even if they have come, so that its instructions do not depend on the network.
        self.memory.park(Awaited::Bytes(body.clone(), bytes)).await;
        body.received() >= bytes
    }

    /// [Starts](Self::start) what has been scheduled. If the operation has had its slice, it waits for that, frees
    /// what was allocated since the mark, and makes a [checkpoint](Self::checkpoint).
    pub async fn proceed(&mut self, mark: Mark) -> Result<(), Error> {
        self.start().await?;
        if self.is_due() {
            self.wait().await?;
            self.memory.release(mark);
            self.checkpoint().await?;
        }
        Ok(())
    }

    fn submit(&mut self) -> Result<(), Error> {
        let lists = self.microcode.first_free_row()..self.schedule.last_list_row();
        if !lists.is_empty() {
            let rows = self.memory.device().used.get_or_insert_default().list_rows.get_or_insert(lists.clone());
            *rows = rows.start.min(lists.start)..rows.end.max(lists.end);
        }
        if !self.schedule.is_empty() {
            self.memory.spent(|place, words| self.schedule.wipe(place, words));
        }
        let plan = self.schedule.finish();
        let outcome = if plan.commands.is_empty() { Ok(()) } else { self.memory.start(&plan) };
        self.schedule.clear();
        outcome
    }

    /// Runs the job, and gives its [results](Self::result). The operation may pause here.
    pub async fn finish(mut self) -> Result<Vec<Limbs>, Error> {
        let results = core::mem::take(&mut self.results);
        self.finish_with(|memory| results.iter().map(|&(place, words)| memory.read(place, words).into()).collect())
            .await
    }

    /// As [`finish`](Self::finish), for a caller that takes what it needs from the window itself.
    pub async fn finish_with<T>(mut self, read: impl FnOnce(&mut Memory) -> T) -> Result<T, Error> {
        self.run()?;
        let results = read(&mut self.memory);
        self.memory.suspend();
        self.memory.accelerator.pause_if_due().await;
        Ok(results)
    }

    /// Whether the operation has had its slice. Only schedules decide that, so in constant time it is public.
    pub fn is_due(&mut self) -> bool {
        self.memory.device().has_filled_a_slice()
    }

    /// Lets other requests run, if the operation has had its slice.
    ///
    /// All that is allocated in the window and in global memory comes back, as do the microcode and the broadcasts.
    /// The rest of the cores' memories does not. Meanwhile the heap holds those words, so
    /// [reserve](crate::Cores::reserve) room for them.
    pub async fn checkpoint(&mut self) -> Result<(), Error> {
        if self.is_due() { self.pause().await } else { Ok(()) }
    }

    /// A checkpoint before each round of a loop, which comes early rather than let that round overfill the slice.
    pub async fn pace(&mut self, pace: &mut Pace) -> Result<(), Error> {
        if self.memory.device().lacks_room(*pace) {
            self.pause().await?;
        }
        *pace = self.memory.device().pace();
        Ok(())
    }

    async fn pause(&mut self) -> Result<(), Error> {
        let live = self.memory.mark();
        let (spill, words) = (self.memory.output(live.global_words)?, live.global_words);
        self.schedule.barrier();
        if words > 0 {
            self.schedule.copy(Source::Global(0), spill.into(), words);
        }
        self.run()?;
        let saved = self.memory.save();
        self.memory.suspend();

        self.memory.accelerator.pause().await;

        self.memory.resume()?;
        self.memory.restore(&saved);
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
        let Job { microcode, schedule, mut memory, .. } = self;
        let (layout, contents) = (memory.layout.clone(), memory.shared.clone());
        memory.write_shared();
        Recording { microcode, schedule, layout, contents, is_public: memory.is_public }
    }

    pub(crate) fn reopen(accelerator: &Accelerator, recording: &Recording) -> Result<Self, Error> {
        let Recording { microcode, schedule, layout, contents, is_public } = recording;
        let mut memory = Memory::new(accelerator, layout.clone())?;
        (memory.shared, memory.is_public) = (contents.clone(), *is_public);
        let (schedule, loads, results, list) = (schedule.clone(), Vec::new(), Vec::new(), Vec::new());
        Ok(Job { microcode, memory, schedule, loads, results, list })
    }
}
