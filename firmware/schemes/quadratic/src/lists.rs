//! Programs that the firmware builds.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel, Microcode};
use scotopic_compute::{Memory, WindowFull};
use scotopic_isa::{Index, Instruction, PROGRAM_ROWS};

use crate::{Job, Task};

/// A kernel, and its arguments.
pub type Step = (Kernel, [usize; 3]);

/// Calls with their operand addresses, and a return. A core runs them from behind the pack's program, and need not
/// wait for the sequencer between them.
pub struct List {
    instructions: Vec<u64>,
    pub cycles: u64,
}

/// A list in the DMA window.
#[derive(Clone, Copy)]
pub struct Staged {
    first: u32,
    rows: usize,
    cycles: u64,
}

impl Default for List {
    fn default() -> List {
        List { instructions: vec![Instruction::Ret { strides: [0; 3] }.encode()], cycles: 0 }
    }
}

impl List {
    /// At most 511 steps always fit.
    pub fn of(pack: &CheckedPack, steps: impl IntoIterator<Item = Step>) -> List {
        let (mut list, steps) = (List::default(), steps.into_iter());
        list.instructions.reserve_exact(steps.size_hint().0);
        steps.for_each(|step| list.call(pack, step));
        list
    }

    /// As many lists as the steps need.
    pub fn split(pack: &CheckedPack, steps: &[Step]) -> Vec<List> {
        let room = 2 * (PROGRAM_ROWS - pack.first_free_row()) - 1;
        steps.chunks(room).map(|steps| List::of(pack, steps.iter().copied())).collect()
    }

    pub fn call(&mut self, pack: &CheckedPack, (kernel, arguments): Step) {
        self.push(Instruction::Call(pack.call(kernel, arguments)));
        self.cycles += pack.cycles(kernel);
    }

    /// Moves arguments of the calls that follow by a secret offset. The cores do not see where those land, so no
    /// other call of the list may use a word that one of them writes.
    pub fn index(&mut self, index: Index) {
        self.push(Instruction::Index(index));
    }

    fn push(&mut self, instruction: Instruction) {
        self.instructions.insert(self.instructions.len() - 1, instruction.encode());
    }

    pub fn bytes(&self) -> usize {
        size_of::<List>() + size_of_val(self.instructions.as_slice())
    }

    #[inline]
    pub fn stage(&self, memory: &mut Memory) -> Result<Staged, WindowFull> {
        let first = memory.stage_instructions(&self.instructions)?;
        Ok(Staged { first, rows: self.instructions.len().div_ceil(2), cycles: self.cycles })
    }

    /// Gives it to every core, for [`scotopic_compute::Schedule::run_list`].
    pub fn broadcast(&self, job: &mut Job) -> Result<(), WindowFull> {
        self.stage(&mut job.memory).map(|Staged { first, rows, .. }| job.schedule.broadcast_list(first, rows))
    }
}

impl Staged {
    #[inline]
    pub fn run(self, task: &mut Task) {
        task.start_list(self.first, self.rows, self.cycles);
    }
}
