//! Tasks that each run on one core, and give the same number of words.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Library;
use scotopic_compute::{Cores, Error, Job, Limbs, Pace, Place, SLICE_CYCLES, Script, WindowFull};
use scotopic_isa::Instruction;
use scotopic_ring_kernels::{Kernel, TABLE};

use crate::integer::Integer;
use crate::{Array, Ring};

/// A job ends once it moves this many words.
const BATCH_WORDS: usize = 1 << 15;
/// [`Work::import`] and [`Work::negate`] use the slots from this one on.
const FIRST_SPARE_SLOT: usize = 4;

/// Describes a task. Its operands are addresses: [slots](Ring::slots), or the [shape](Ring::shape)'s constants.
pub struct Work<'a> {
    ring: &'a Ring,
    job: Job<'static>,
    core: usize,
    /// Calls that are not yet in the job.
    calls: Vec<(usize, Kernel, [usize; 3])>,
    common: Place,
    output: Place,
    cycles: usize,
    moved_words: usize,
    outcome: Result<(), WindowFull>,
}

impl Ring {
    /// Runs `count` tasks, each of which stores `words` words.
    pub async fn map(
        &self,
        cores: &Cores,
        count: usize,
        words: usize,
        mut task: impl FnMut(&mut Work, usize),
    ) -> Result<Array, Error> {
        self.map_sharing(cores, count, words, &[], &mut task).await
    }

    /// Runs tasks that each leave an element at the address that they are given, which is the first slot.
    pub async fn elements(
        &self,
        cores: &Cores,
        count: usize,
        mut task: impl FnMut(&mut Work, usize, usize),
    ) -> Result<Array, Error> {
        let stored = |work: &mut Work, index| {
            task(work, index, self.slot(0));
            work.store(self.slot(0), self.words());
        };
        self.map(cores, count, self.words(), stored).await
    }

    /// As [`Ring::elements`], for work so short that one transfer for each element would take longer. A task gets
    /// some indices, and leaves their elements from the first slot on. As many slots again are free, and one more.
    pub async fn blocks(
        &self,
        cores: &Cores,
        count: usize,
        mut task: impl FnMut(&mut Work, Range<usize>),
    ) -> Result<Array, Error> {
        let size = count.div_ceil(cores.geometry().cores).min(self.room(1) / self.words() / 2);
        let stored = |work: &mut Work, index: usize| {
            task(work, index * size..count.min((index + 1) * size));
            work.store(self.slot(0), size * self.words());
        };
        let blocks = self.map(cores, count.div_ceil(size), size * self.words(), stored).await?;
        Ok(blocks.regroup(self.limbs(self.words()), count))
    }

    /// A job stages `common` once, for all its tasks.
    pub(crate) async fn map_sharing(
        &self,
        cores: &Cores,
        count: usize,
        words: usize,
        common: &[u64],
        task: &mut dyn FnMut(&mut Work, usize),
    ) -> Result<Array, Error> {
        let (each, round) = (self.limbs(words), cores.geometry().cores);
        let (mut limbs, mut done) = (Limbs::with_room(count * each), 0);
        let mut pace = Pace::default();
        while done < count {
            cores.pace(&mut pace).await;
            let mut work = Work::new(self, cores, common)?;
            for rounds in 1.. {
                let tasks = round.min(count - done);
                work.output = work.job.result(tasks * words)?;
                for core in 0..tasks {
                    work.core = core;
                    task(&mut work, done + core);
                }
                done += tasks;
                let with_another = work.cycles / round / rounds * (rounds + 1);
                if done == count || with_another as u64 > SLICE_CYCLES || work.moved_words > BATCH_WORDS {
                    break;
                }
            }
            work.outcome?;
            work.job.finish().await?.iter().for_each(|outputs| limbs.append(outputs));
        }
        Ok(Array { limbs, each, count })
    }
}

impl<'a> Work<'a> {
    fn new(ring: &'a Ring, cores: &Cores, common: &[u64]) -> Result<Self, Error> {
        let mut job = cores.job(ring.library)?;
        job.broadcast(&ring.parameters, ring.shape.modulus())?;
        let (common, calls) = (job.memory.stage(common)?, Vec::new());
        Ok(Work { ring, job, core: 0, calls, common, output: common, cycles: 0, moved_words: 0, outcome: Ok(()) })
    }

    pub fn ring(&self) -> &'a Ring {
        self.ring
    }

    /// Loads whole words.
    pub fn load(&mut self, address: usize, limbs: &[u64]) {
        self.fill(address, limbs.len() / self.ring.limbs(1), |staged| staged.copy_from_slice(limbs));
    }

    /// Loads words that start as zero.
    pub fn fill(&mut self, address: usize, words: usize, fill: impl FnOnce(&mut [u64])) {
        match self.job.memory.zeroed(words) {
            Ok((place, limbs)) => {
                fill(limbs);
                self.moved_words += words;
                self.transfer(|script| script.load(place, address, words));
            }
            Err(full) => self.outcome = Err(full),
        }
    }

    /// Appends to the task's result.
    pub fn store(&mut self, address: usize, words: usize) {
        let place = self.output;
        self.output = place + words;
        self.moved_words += words;
        self.transfer(|script| script.store(address, place, words));
    }

    /// The result's address comes last, as in every method here.
    #[inline]
    pub fn multiply(&mut self, x: usize, y: usize, result: usize) {
        self.run(Kernel::Multiply, [x, y, result]);
    }

    pub fn square(&mut self, x: usize, times: usize) {
        self.repeat(times, Kernel::Square, [x; 3]);
    }

    pub fn add(&mut self, x: usize, y: usize, result: usize) {
        self.run(Kernel::Add, [x, y, result]);
    }

    pub fn copy(&mut self, x: usize, result: usize) {
        self.run(Kernel::Copy, [x, x, result]);
    }

    pub fn negate(&mut self, x: usize) {
        let spare = self.ring.slot(FIRST_SPARE_SLOT);
        self.load(spare, &self.ring.minus_one);
        self.multiply(x, spare, x);
    }

    /// The element that stands for an integer below 2^`bits`. With two digits, that must fit an element.
    pub fn import(&mut self, integer: &(impl Integer + ?Sized), bits: usize, result: usize) {
        let (ring, first) = (self.ring, self.ring.slot(FIRST_SPARE_SLOT));
        let parts = bits.div_ceil(ring.bits());
        debug_assert!(parts == 1 || ring.shape.digits == 1);
        self.fill(first, parts * ring.words(), |limbs| integer.copy_to(limbs));
        self.run(Kernel::Import, [first + (parts - 1) * ring.words(), first, result]);
        for part in (0..parts - 1).rev().map(|part| first + part * ring.words()) {
            self.multiply(result, ring.shape.shift(), result);
            self.run(Kernel::Import, [part; 3]);
            self.add(result, part, result);
        }
    }

    /// Turns an element into the digits, each below n, of what it stands for.
    pub fn reveal(&mut self, x: usize) {
        self.multiply(x, self.ring.shape.unit(), x);
        self.add(x, self.ring.shape.zero(), x);
    }

    /// Turns an element into the integer that it stands for.
    pub fn export(&mut self, x: usize) {
        self.reveal(x);
        self.run(Kernel::Join, [x; 3]);
    }

    /// Fills the first slots with the powers of the second.
    pub(crate) fn tabulate(&mut self) {
        let ring = self.ring;
        self.copy(ring.shape.one(), ring.slot(0));
        (2..TABLE).for_each(|power| self.multiply(ring.slot(power - 1), ring.slot(1), ring.slot(power)));
    }

    /// Loads one of the common tables.
    pub(crate) fn load_table(&mut self, table: usize) {
        let (address, words) = (self.ring.slot(0), TABLE * self.ring.words());
        let place = self.common + table * words;
        self.transfer(|script| script.load(place, address, words));
    }

    /// For each of the first `tables` common tables, loads it and runs a list of at most `most` encoded calls of
    /// one kernel. `write` fills that list, and gives its length.
    #[inline]
    pub(crate) fn sweep(
        &mut self,
        tables: usize,
        (most, kernel): (usize, Kernel),
        mut write: impl FnMut(usize, &mut [u64]) -> usize,
    ) {
        let (ring, words) = (self.ring, (most + 1).div_ceil(self.ring.limbs(1)));
        let Ok((place, lists)) = self.job.memory.zeroed(tables * words) else { return self.outcome = Err(WindowFull) };
        let end = Instruction::Ret { strides: [0; 3] }.encode();
        let write = |(table, list): (usize, &mut [u64])| {
            let length = write(table, list);
            list[length] = end;
            length
        };
        let lengths: Vec<usize> = lists.chunks_exact_mut(ring.limbs(words)).enumerate().map(write).collect();
        let (common, table_words, cycles) = (self.common, TABLE * ring.words(), ring.cycles(kernel));
        self.cycles += cycles * lengths.iter().sum::<usize>();
        self.transfer(|script| {
            let task = script.task();
            for (table, length) in lengths.into_iter().enumerate() {
                task.load(common + table * table_words, ring.slot(0), table_words);
                let first = (place + table * words).beats(words).start as u32;
                task.start_list(first, length / 2 + 1, (length * cycles) as u64);
            }
        });
    }

    #[inline]
    pub(crate) fn run(&mut self, kernel: Kernel, arguments: [usize; 3]) {
        self.repeat(1, kernel, arguments);
    }

    #[inline]
    pub(crate) fn repeat(&mut self, count: usize, kernel: Kernel, arguments: [usize; 3]) {
        self.cycles += count * self.ring.cycles(kernel);
        self.calls.push((count, kernel, arguments));
    }

    /// The calls so far come first.
    fn transfer(&mut self, transfer: impl FnOnce(&mut Script<Library>)) {
        let mut script = self.job.script_on(self.core);
        match self.calls[..] {
            [(count, kernel, arguments)] => script.task().repeat(count, kernel.into(), arguments),
            _ => self.calls.iter().for_each(|&(count, kernel, arguments)| script.repeat(count, kernel, arguments)),
        }
        self.calls.clear();
        transfer(&mut script);
        self.outcome = self.outcome.and(script.end());
    }
}
