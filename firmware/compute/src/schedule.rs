//! Spreads tasks over the cores.
//!
//! The sequencer takes commands in order, and each waits for its core. Kernels take a known number
//! of cycles, so the commands of all cores are merged in the order in which the cores fall idle.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_check::Microcode;
use scotopic_isa::sequencer::{JOB, ON_CHIP};
use scotopic_isa::{Beat, Call, Command, Destination, Operand, Source};

use crate::Place;
use crate::fabric::Geometry;

/// A job may take this many times its cycles on one core, since DDR is shared on a board.
const TIMEOUT_FACTOR: u64 = 8;
const TIMEOUT_SLACK: u64 = 100_000;
/// Room to start with, which is enough for a small network's job.
const CORE_COMMANDS: usize = 32;

/// A segment is a core's commands up to its next run. Segments are merged by the time at which
/// their core is idle, then by core; those two and the segment's end are packed into one integer.
const CORE_BITS: u32 = 5;
const END_BITS: u32 = 24;

pub struct Schedule<'a, M> {
    microcode: &'a M,
    row_cycles: u64,
    /// When each core falls idle, counted from the last barrier, above the core's number.
    idle: Vec<u64>,
    /// Each core's commands since the last barrier, up to the last core that has had a task.
    pending: Vec<Vec<Beat>>,
    segments: Vec<u64>,
    merged: Vec<Beat>,
    /// The cycles of the tasks' copies since the last barrier, which the cores wait for in turn.
    transfers: u64,
    /// The job's cycles as expected, and if one core did everything.
    cycles: u64,
    serial_cycles: u64,
    last_list_row: usize,
    /// The longest time for which the sequencer is expected to wait, and the command that then waits.
    lull: (u64, usize),
}

impl<M> Clone for Schedule<'_, M> {
    fn clone(&self) -> Self {
        let Schedule { idle, pending, segments, merged, .. } = self;
        Schedule {
            idle: idle.clone(),
            pending: pending.clone(),
            segments: segments.clone(),
            merged: merged.clone(),
            ..*self
        }
    }
}

pub struct Plan<'a> {
    pub commands: &'a [Beat],
    pub cycles: u64,
    pub cycle_limit: u32,
}

/// The set of the first so many cores.
fn first(cores: usize) -> u32 {
    ((1u64 << cores) - 1) as u32
}

impl<'a, M: Microcode> Schedule<'a, M> {
    pub fn new(microcode: &'a M, geometry: &Geometry) -> Self {
        let cores = geometry.cores;
        Schedule {
            microcode,
            row_cycles: geometry.row_cycles(),
            idle: (0..cores as u64).collect(),
            pending: Vec::with_capacity(cores),
            segments: Vec::with_capacity(cores * CORE_COMMANDS / 2),
            merged: Vec::with_capacity(cores * CORE_COMMANDS),
            transfers: 0,
            cycles: 0,
            serial_cycles: 0,
            last_list_row: 0,
            lull: (0, 0),
        }
    }

    /// An estimate that holds for either kind of place.
    #[inline]
    fn transfer_cycles(&self, rows: usize) -> u64 {
        ON_CHIP + rows as u64 * self.row_cycles
    }

    pub fn cores(&self) -> usize {
        self.idle.len()
    }

    pub fn all_cores(&self) -> u32 {
        first(self.cores())
    }

    /// Starts a task on the core with the least work. Long tasks should come first.
    pub fn task(&mut self) -> Task<'_, 'a, M> {
        let core = self.idle.iter().copied().fold(u64::MAX, u64::min) as usize % (1 << CORE_BITS);
        self.task_on(core)
    }

    /// Starts a task on this core, which still holds what its earlier tasks left.
    pub fn task_on(&mut self, core: usize) -> Task<'_, 'a, M> {
        while self.pending.len() <= core {
            self.pending.push(Vec::with_capacity(CORE_COMMANDS));
        }
        Task { core, transfers: 0, schedule: self }
    }

    /// Lets later tasks load what earlier ones stored.
    pub fn barrier(&mut self) {
        if self.pending.iter().all(Vec::is_empty) {
            return;
        }
        (0..self.pending.len()).for_each(|core| self.end_segment(core));
        self.segments.sort_unstable();
        let mut starts = [0; 1 << CORE_BITS];
        let mut now = 0;
        for segment in self.segments.drain(..) {
            let due = segment >> (END_BITS + CORE_BITS);
            self.lull = self.lull.max((due - core::mem::replace(&mut now, due), self.merged.len()));
            let (core, end) = ((segment >> END_BITS) as usize % starts.len(), segment as usize % (1 << END_BITS));
            self.merged.extend_from_slice(&self.pending[core][core::mem::replace(&mut starts[core], end)..end]);
        }
        self.pending.iter_mut().for_each(Vec::clear);
        let transfers = core::mem::take(&mut self.transfers);
        let idle = &mut self.idle[..self.pending.len()];
        let busy = idle.iter().map(|idle| idle >> CORE_BITS);
        self.cycles += busy.clone().fold(transfers, u64::max);
        self.serial_cycles += busy.sum::<u64>() + transfers;
        idle.iter_mut().for_each(|idle| *idle %= 1 << CORE_BITS);
    }

    #[inline]
    fn end_segment(&mut self, core: usize) {
        if !self.pending[core].is_empty() {
            self.segments.push(self.idle[core] << END_BITS | self.pending[core].len() as u64);
        }
    }

    /// A copy that comes before every task since the last barrier.
    pub fn copy(&mut self, from: Source, to: Destination, rows: usize) {
        if let Destination::Program { address: address @ 1.., .. } = to {
            self.last_list_row = self.last_list_row.max(address as usize + rows);
        }
        self.merged.push(Command::Copy { from, to, length: rows as u16 }.encode());
        self.cycles += self.transfer_cycles(rows);
        self.serial_cycles += self.transfer_cycles(rows);
    }

    /// Zeroes words of the window that no command names, when the sequencer has nothing else to do.
    pub(crate) fn wipe(&mut self, place: Place, words: usize) {
        self.barrier();
        for first in (0..words).step_by(u16::MAX.into()) {
            let length = (words - first).min(u16::MAX.into()) as u16;
            self.merged
                .insert(self.lull.1, Command::Copy { from: Source::Zero, to: (place + first).into(), length }.encode());
            self.serial_cycles += self.transfer_cycles(length.into());
        }
    }

    pub(crate) fn is_empty(&mut self) -> bool {
        self.barrier();
        self.merged.is_empty()
    }

    /// Commands that the caller has put in order, and the cycles that they add to the job. They come where a
    /// [`copy`](Self::copy) would.
    #[inline]
    pub fn append(&mut self, commands: &[Beat], cycles: u64) {
        self.merged.extend_from_slice(commands);
        self.cycles += cycles;
        self.serial_cycles += cycles;
    }

    /// The cycles of what has been [appended](Self::append) and copied.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// A [`copy`](Self::copy) to every core.
    pub fn broadcast(&mut self, from: Place, address: usize, words: usize) {
        self.copy(from.into(), Destination::Data { cores: self.all_cores(), address: address as u32 }, words);
    }

    /// A [`copy`](Self::copy) of a list of calls, from this beat of the window to behind every core's program.
    pub fn broadcast_list(&mut self, staged: u32, rows: usize) {
        let (cores, address) = (self.all_cores(), self.microcode.first_free_row() as u32);
        self.copy(Source::Ddr(staged), Destination::Program { cores, address }, rows);
    }

    /// Has the first `cores` run that list with these bases, where a [`copy`](Self::copy) would come.
    pub fn run_list(&mut self, cores: usize, bases: [usize; 3], cycles: u64) {
        let call = Call { target: 2 * self.microcode.first_free_row() as u16, bases: bases.map(Operand::at), count: 1 };
        self.append(&[Command::Run { cores: first(cores), call }.encode()], cycles);
        self.lull = self.lull.max((cycles, self.merged.len()));
    }

    /// Has these cores run a kernel, likewise.
    pub fn run(&mut self, cores: Range<usize>, kernel: M::Kernel, arguments: [usize; 3]) {
        let command =
            Command::Run { cores: first(cores.len()) << cores.start, call: self.microcode.call(kernel, arguments) };
        self.append(&[command.encode()], self.microcode.cycles(kernel));
    }

    /// Gives the first `cores` some words of the window, likewise, and while they run. No kernel that may still be
    /// running can use those addresses.
    pub fn fill(&mut self, from: Place, cores: usize, address: usize, words: usize) {
        let (from, address) = (from.beats(words).start as u32, address as u32);
        self.merged.push(Command::Fill { from, cores: first(cores), address, length: words as u16 }.encode());
        self.serial_cycles += self.transfer_cycles(words);
    }

    /// The end of what has been copied to program memory.
    pub(crate) fn last_list_row(&self) -> usize {
        self.last_list_row
    }

    pub(crate) fn finish(&mut self) -> Plan<'_> {
        self.barrier();
        let cycle_limit = u32::try_from(self.serial_cycles * TIMEOUT_FACTOR + TIMEOUT_SLACK).unwrap_or(u32::MAX);
        Plan { commands: &self.merged, cycles: JOB + self.cycles, cycle_limit }
    }

    pub(crate) fn clear(&mut self) {
        self.barrier();
        self.merged.clear();
        (self.cycles, self.serial_cycles, self.last_list_row, self.lull) = (0, 0, 0, (0, 0));
    }
}

/// Work for one core, in order.
pub struct Task<'s, 'a, M> {
    schedule: &'s mut Schedule<'a, M>,
    core: usize,
    /// Cycles of its copies.
    transfers: u64,
}

impl<'a, M: Microcode> Task<'_, 'a, M> {
    pub fn microcode(&self) -> &'a M {
        self.schedule.microcode
    }

    pub fn core(&self) -> usize {
        self.core
    }

    /// A copy from this core or to it.
    #[inline(always)]
    pub fn copy(&mut self, from: Source, to: Destination, rows: usize) {
        self.schedule.pending[self.core].push(Command::Copy { from, to, length: rows as u16 }.encode());
        let cycles = self.schedule.transfer_cycles(rows);
        self.transfers += cycles;
        self.schedule.transfers += cycles;
    }

    pub fn load(&mut self, from: Place, address: usize, words: usize) {
        self.copy(from.into(), Destination::Data { cores: 1 << self.core, address: address as u32 }, words);
    }

    pub fn store(&mut self, address: usize, to: Place, words: usize) {
        self.copy(Source::Data { core: self.core as u8, address: address as u32 }, to.into(), words);
    }

    pub fn run(&mut self, kernel: M::Kernel, arguments: [usize; 3]) {
        self.repeat(1, kernel, arguments);
    }

    /// A counted loop; a count of zero does nothing.
    pub fn repeat(&mut self, count: usize, kernel: M::Kernel, arguments: [usize; 3]) {
        let microcode = self.schedule.microcode;
        if count > 0 {
            self.start(microcode.call(kernel, arguments).times(count), count as u64 * microcode.cycles(kernel));
        }
    }

    /// Loads a list of calls from this beat of the window, behind the program, and runs it.
    pub fn start_list(&mut self, staged: u32, rows: usize, cycles: u64) {
        let row = self.schedule.microcode.first_free_row();
        self.schedule.last_list_row = self.schedule.last_list_row.max(row + rows);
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
