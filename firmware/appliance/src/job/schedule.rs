//! Spreads tasks over the cores.
//!
//! The sequencer takes commands in order, and each waits for its core. Kernels take a known number
//! of cycles, so the commands of all cores are merged in the order in which the cores fall idle.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel, Pack};
use scotopic_isa::sequencer::DDR_READ;
use scotopic_isa::{Beat, Call, Command, Destination, Instruction, Operand, PROGRAM_ROWS, Source, WORD_BEATS};

use super::{Memory, Place};
use crate::Error;
use crate::fabric::Fabric;

/// A job may take this many times its cycles on one core, since DDR is shared on a board.
const TIMEOUT_FACTOR: u64 = 8;
const TIMEOUT_SLACK: u64 = 100_000;

/// Calls with their operand addresses, which a core runs from behind the pack's program.
pub struct List {
    rows: Vec<Beat>,
    cycles: u64,
}

impl List {
    pub fn first_row(pack: &Pack) -> usize {
        pack.program.len().div_ceil(2)
    }

    /// As many lists as the calls need.
    pub fn split(pack: &CheckedPack, calls: &[(Kernel, [usize; 3])]) -> Vec<List> {
        let list = |calls: &[(Kernel, [usize; 3])]| {
            let mut rows = vec![[Instruction::Ret { strides: [0; 3] }.encode(); 2]; calls.len() / 2 + 1];
            for (slot, &(kernel, arguments)) in rows.as_flattened_mut().iter_mut().zip(calls) {
                *slot = Instruction::Call(pack.call(kernel, arguments)).encode();
            }
            List { rows, cycles: calls.iter().map(|&(kernel, _)| pack.profile(kernel).cycles()).sum() }
        };
        calls.chunks(2 * (PROGRAM_ROWS - List::first_row(pack)) - 1).map(list).collect()
    }

    pub fn bytes(&self) -> usize {
        size_of::<List>() + size_of_val(self.rows.as_slice())
    }
}

/// Commands for one core, of which only the last may be a run.
#[derive(Clone, Copy)]
struct Segment {
    /// When the core is idle, then the core, then the first command: the order of the merge.
    order: (u64, u8, u32),
    end: u32,
}

pub struct Schedule<'a> {
    pack: &'a CheckedPack,
    /// When each core falls idle, counted from the last barrier.
    idle: Vec<u64>,
    /// The tasks' commands since the last barrier.
    pending: Vec<Beat>,
    segments: Vec<Segment>,
    merged: Vec<Beat>,
    total_cycles: u64,
}

/// An estimate that holds for either kind of place.
fn transfer_cycles(rows: usize) -> u64 {
    DDR_READ + (rows * WORD_BEATS) as u64
}

impl<'a> Schedule<'a> {
    pub fn new(pack: &'a CheckedPack, cores: usize) -> Self {
        let (pending, segments, merged) = (Vec::with_capacity(512), Vec::with_capacity(256), Vec::with_capacity(1024));
        Schedule { pack, idle: vec![0; cores], pending, segments, merged, total_cycles: 0 }
    }

    pub fn cores(&self) -> usize {
        self.idle.len()
    }

    pub fn all_cores(&self) -> u32 {
        ((1u64 << self.cores()) - 1) as u32
    }

    /// Starts a task on the core with the least work. Long tasks should come first.
    pub fn task(&mut self) -> Task<'_, 'a> {
        let core = (0..self.cores()).min_by_key(|&core| self.idle[core]).unwrap_or(0);
        Task { core, first: self.pending.len() as u32, transfers: 0, schedule: self }
    }

    /// Lets later tasks load what earlier ones stored.
    pub fn barrier(&mut self) {
        self.segments.sort_unstable_by_key(|segment| segment.order);
        for Segment { order: (.., first), end } in self.segments.drain(..) {
            self.merged.extend_from_slice(&self.pending[first as usize..end as usize]);
        }
        self.pending.clear();
        self.total_cycles += self.idle.iter().sum::<u64>();
        self.idle.fill(0);
    }

    /// A copy that comes before every task since the last barrier.
    pub fn copy(&mut self, from: Source, to: Destination, rows: usize) {
        self.merged.push(Command::Copy { from, to, length: rows as u16 }.encode());
        self.total_cycles += transfer_cycles(rows);
    }

    /// A [`copy`](Self::copy) to every core.
    pub fn broadcast(&mut self, from: Place, address: usize, words: usize) {
        self.copy(from.into(), Destination::Data { cores: self.all_cores(), address: address as u32 }, words);
    }

    /// The job's commands and its cycle limit.
    pub(super) fn finish(&mut self) -> (&[Beat], u32) {
        self.barrier();
        (&self.merged, u32::try_from(self.total_cycles * TIMEOUT_FACTOR + TIMEOUT_SLACK).unwrap_or(u32::MAX))
    }

    pub(super) fn clear(&mut self) {
        self.merged.clear();
        self.total_cycles = 0;
    }
}

/// Work for one core, in order.
pub struct Task<'s, 'a> {
    schedule: &'s mut Schedule<'a>,
    core: usize,
    /// The first command of the open segment.
    first: u32,
    /// Cycles of its copies.
    transfers: u64,
}

impl Task<'_, '_> {
    #[inline(always)]
    fn copy(&mut self, from: Source, to: Destination, rows: usize) {
        self.schedule.pending.push(Command::Copy { from, to, length: rows as u16 }.encode());
        self.transfers += transfer_cycles(rows);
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
        let row = List::first_row(self.schedule.pack);
        let staged = memory.stage_beats(list.rows.len(), |beats| beats.copy_from_slice(&list.rows))?;
        let to = Destination::Program { cores: 1 << self.core, address: row as u32 };
        self.copy(Source::Ddr(staged), to, list.rows.len());
        self.start(Call { target: 2 * row as u16, bases: [Operand::at(0); 3], count: 1 }, list.cycles);
        Ok(())
    }

    fn start(&mut self, call: Call, cycles: u64) {
        self.schedule.pending.push(Command::Run { cores: 1 << self.core, call }.encode());
        self.close_segment();
        self.schedule.idle[self.core] += cycles + core::mem::take(&mut self.transfers);
    }

    fn close_segment(&mut self) {
        let end = self.schedule.pending.len() as u32;
        if end > self.first {
            let order = (self.schedule.idle[self.core], self.core as u8, self.first);
            self.schedule.segments.push(Segment { order, end });
            self.first = end;
        }
    }
}

impl Drop for Task<'_, '_> {
    fn drop(&mut self) {
        self.close_segment();
        self.schedule.total_cycles += self.transfers;
    }
}
