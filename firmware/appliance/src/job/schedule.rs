//! Spreads tasks over the cores.
//!
//! The sequencer takes commands in order, and each waits for its core. Kernels take a known number
//! of cycles, so the commands of all cores are merged in the order in which the cores fall idle.

use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel};
use scotopic_isa::sequencer::DDR_READ;
use scotopic_isa::{Beat, Call, Command, Destination, Operand, Source};

use super::{List, Loop, Memory, Place};
use crate::Error;
use crate::fabric::Fabric;

/// A job may take this many times its cycles on one core, since DDR is shared on a board.
const TIMEOUT_FACTOR: u64 = 8;
const TIMEOUT_SLACK: u64 = 100_000;
/// Room to start with, which is enough for a small network's job.
const CORE_COMMANDS: usize = 32;

/// A segment is a core's commands up to its next run. Segments are merged by the time at which
/// their core is idle, then by core; those two and the segment's end are packed into one integer.
const CORE_BITS: u32 = 5;
const END_BITS: u32 = 24;

pub struct Schedule<'a> {
    pack: &'a CheckedPack,
    /// When each core falls idle, counted from the last barrier, above the core's number.
    idle: Vec<u64>,
    /// Each core's commands since the last barrier.
    pending: Vec<Vec<Beat>>,
    segments: Vec<u64>,
    merged: Vec<Beat>,
    /// The cycles of the tasks' copies since the last barrier, which the cores wait for in turn.
    transfers: u64,
    /// The job's cycles as expected, and if one core did everything.
    cycles: u64,
    serial_cycles: u64,
    longest_list: usize,
}

pub(super) struct Plan<'a> {
    pub commands: &'a [Beat],
    pub cycles: u64,
    pub cycle_limit: u32,
}

/// An estimate that holds for either kind of place.
fn transfer_cycles(pack: &CheckedPack, rows: usize) -> u64 {
    DDR_READ + (rows * pack.width.beats()) as u64
}

impl<'a> Schedule<'a> {
    pub fn new(pack: &'a CheckedPack, cores: usize) -> Self {
        Schedule {
            pack,
            idle: (0..cores as u64).collect(),
            pending: (0..cores).map(|_| Vec::with_capacity(CORE_COMMANDS)).collect(),
            segments: Vec::with_capacity(cores * CORE_COMMANDS / 2),
            merged: Vec::with_capacity(cores * CORE_COMMANDS),
            transfers: 0,
            cycles: 0,
            serial_cycles: 0,
            longest_list: 0,
        }
    }

    pub fn cores(&self) -> usize {
        self.idle.len()
    }

    pub fn all_cores(&self) -> u32 {
        ((1u64 << self.cores()) - 1) as u32
    }

    /// Starts a task on the core with the least work. Long tasks should come first.
    pub fn task(&mut self) -> Task<'_, 'a> {
        let core = self.idle.iter().copied().fold(u64::MAX, u64::min) as usize % (1 << CORE_BITS);
        Task { core, transfers: 0, schedule: self }
    }

    /// Lets later tasks load what earlier ones stored.
    pub fn barrier(&mut self) {
        if self.pending.iter().all(Vec::is_empty) {
            return;
        }
        (0..self.cores()).for_each(|core| self.end_segment(core));
        self.segments.sort_unstable();
        let mut starts = [0; 1 << CORE_BITS];
        for segment in self.segments.drain(..) {
            let (core, end) = ((segment >> END_BITS) as usize % starts.len(), segment as usize % (1 << END_BITS));
            self.merged.extend_from_slice(&self.pending[core][core::mem::replace(&mut starts[core], end)..end]);
        }
        self.pending.iter_mut().for_each(Vec::clear);
        let transfers = core::mem::take(&mut self.transfers);
        let busy = self.idle.iter().map(|idle| idle >> CORE_BITS);
        self.cycles += busy.clone().fold(transfers, u64::max);
        self.serial_cycles += busy.sum::<u64>() + transfers;
        self.idle.iter_mut().for_each(|idle| *idle %= 1 << CORE_BITS);
    }

    #[inline]
    fn end_segment(&mut self, core: usize) {
        if !self.pending[core].is_empty() {
            self.segments.push(self.idle[core] << END_BITS | self.pending[core].len() as u64);
        }
    }

    /// A copy that comes before every task since the last barrier.
    pub fn copy(&mut self, from: Source, to: Destination, rows: usize) {
        self.merged.push(Command::Copy { from, to, length: rows as u16 }.encode());
        self.cycles += transfer_cycles(self.pack, rows);
        self.serial_cycles += transfer_cycles(self.pack, rows);
    }

    /// A [`copy`](Self::copy) to every core.
    pub fn broadcast(&mut self, from: Place, address: usize, words: usize) {
        self.copy(from.into(), Destination::Data { cores: self.all_cores(), address: address as u32 }, words);
    }

    /// In rows.
    pub(super) fn longest_list(&self) -> usize {
        self.longest_list
    }

    pub(super) fn finish(&mut self) -> Plan<'_> {
        self.barrier();
        let cycle_limit = u32::try_from(self.serial_cycles * TIMEOUT_FACTOR + TIMEOUT_SLACK).unwrap_or(u32::MAX);
        Plan { commands: &self.merged, cycles: self.cycles, cycle_limit }
    }

    pub(super) fn clear(&mut self) {
        self.barrier();
        self.merged.clear();
        (self.cycles, self.serial_cycles) = (0, 0);
    }
}

/// Work for one core, in order.
pub struct Task<'s, 'a> {
    schedule: &'s mut Schedule<'a>,
    core: usize,
    /// Cycles of its copies.
    transfers: u64,
}

impl<'a> Task<'_, 'a> {
    pub fn pack(&self) -> &'a CheckedPack {
        self.schedule.pack
    }

    #[inline(always)]
    fn copy(&mut self, from: Source, to: Destination, rows: usize) {
        self.schedule.pending[self.core].push(Command::Copy { from, to, length: rows as u16 }.encode());
        let cycles = transfer_cycles(self.schedule.pack, rows);
        self.transfers += cycles;
        self.schedule.transfers += cycles;
    }

    pub fn load(&mut self, from: Place, address: usize, words: usize) {
        self.copy(from.into(), Destination::Data { cores: 1 << self.core, address: address as u32 }, words);
    }

    pub fn store(&mut self, address: usize, to: Place, words: usize) {
        self.copy(Source::Data { core: self.core as u8, address: address as u32 }, to.into(), words);
    }

    pub fn run(&mut self, kernel: Kernel, arguments: [usize; 3]) {
        self.repeat(1, kernel, arguments);
    }

    /// A counted loop; a count of zero does nothing.
    pub fn repeat(&mut self, count: usize, kernel: Kernel, arguments: [usize; 3]) {
        let pack = self.schedule.pack;
        if count > 0 {
            self.start(pack.call(kernel, arguments).times(count), count as u64 * pack.profile(kernel).cycles());
        }
    }

    pub fn run_list<F: Fabric>(&mut self, memory: &mut Memory<F>, list: &List) -> Result<(), Error> {
        let staged = memory.stage_beats(list.rows.len(), |beats| beats.copy_from_slice(&list.rows))?;
        self.start_list(staged, list.rows.len(), list.cycles);
        Ok(())
    }

    /// Runs a few counted loops as one list, so that the core need not wait for the sequencer between them.
    pub fn run_all<F: Fabric>(&mut self, memory: &mut Memory<F>, loops: &[Loop]) -> Result<(), Error> {
        let (rows, mut cycles) = (List::rows(loops.len()), 0);
        let staged = memory.stage_beats(rows, |rows| cycles = List::write(self.schedule.pack, loops, rows))?;
        self.start_list(staged, rows, cycles);
        Ok(())
    }

    fn start_list(&mut self, staged: u32, rows: usize, cycles: u64) {
        let row = List::first_row(self.schedule.pack);
        self.schedule.longest_list = self.schedule.longest_list.max(rows);
        self.copy(Source::Ddr(staged), Destination::Program { cores: 1 << self.core, address: row as u32 }, rows);
        self.start(Call { target: 2 * row as u16, bases: [Operand::at(0); 3], count: 1 }, cycles);
    }

    #[inline]
    fn start(&mut self, call: Call, cycles: u64) {
        self.schedule.pending[self.core].push(Command::Run { cores: 1 << self.core, call }.encode());
        self.schedule.end_segment(self.core);
        self.schedule.idle[self.core] += (cycles + core::mem::take(&mut self.transfers)) << CORE_BITS;
    }
}
