//! A task whose calls are gathered into lists, so that its core need not wait for the sequencer between them.

use alloc::vec::Vec;

use scotopic_check::Microcode;
use scotopic_isa::{Call, Instruction, PROGRAM_INSTRUCTIONS};

use crate::{Memory, Place, Task, WindowFull};

/// It must be [ended](Self::end).
#[must_use]
pub struct Script<'b, 'm, M> {
    task: Task<'b, 'm, M>,
    memory: &'b mut Memory,
    list: &'b mut Vec<u64>,
    /// The most calls in a list.
    room: usize,
    /// Of the list.
    cycles: u64,
    outcome: Result<(), WindowFull>,
}

impl<'b, 'm, M: Microcode> Script<'b, 'm, M> {
    pub(crate) fn new(task: Task<'b, 'm, M>, memory: &'b mut Memory, list: &'b mut Vec<u64>) -> Self {
        let room = PROGRAM_INSTRUCTIONS - 2 * task.microcode().first_free_row() - 1;
        Script { task, memory, list, room, cycles: 0, outcome: Ok(()) }
    }

    pub fn load(&mut self, from: Place, address: usize, words: usize) {
        self.task().load(from, address, words);
    }

    pub fn store(&mut self, address: usize, to: Place, words: usize) {
        self.task().store(address, to, words);
    }

    /// The task, for a command that follows the calls so far.
    pub fn task(&mut self) -> &mut Task<'b, 'm, M> {
        self.flush();
        &mut self.task
    }

    #[inline]
    pub fn run(&mut self, kernel: impl Into<M::Kernel>, arguments: [usize; 3]) {
        self.push(1, kernel.into(), arguments);
    }

    /// A counted loop, of at most [`Call::MAX_COUNT`]. A count of zero does nothing.
    #[inline]
    pub fn repeat(&mut self, count: usize, kernel: impl Into<M::Kernel>, arguments: [usize; 3]) {
        debug_assert!(count <= Call::MAX_COUNT);
        if count > 0 {
            self.push(count, kernel.into(), arguments);
        }
    }

    #[inline]
    fn push(&mut self, count: usize, kernel: M::Kernel, arguments: [usize; 3]) {
        if self.list.len() == self.room {
            self.flush();
        }
        let microcode = self.task.microcode();
        self.list.push(Instruction::Call(microcode.call(kernel, arguments).times(count)).encode());
        self.cycles += count as u64 * microcode.cycles(kernel);
    }

    fn flush(&mut self) {
        if self.list.is_empty() {
            return;
        }
        self.list.push(Instruction::Ret { strides: [0; 3] }.encode());
        match self.memory.stage_instructions(self.list) {
            Ok(first) => self.task.start_list(first, self.list.len().div_ceil(2), self.cycles),
            Err(full) => self.outcome = Err(full),
        }
        self.list.clear();
        self.cycles = 0;
    }

    pub fn end(mut self) -> Result<(), WindowFull> {
        self.flush();
        self.outcome
    }
}
