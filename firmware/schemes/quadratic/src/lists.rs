//! Programs that the firmware builds.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel, Microcode};
use scotopic_compute::{Memory, WindowFull};
use scotopic_isa::{Instruction, PROGRAM_ROWS};

use crate::Task;

/// A count of at least one, a kernel, and its first arguments.
pub type Loop = (usize, Kernel, [usize; 3]);

/// Calls with their operand addresses, and a return. A core runs them from behind the pack's program.
pub struct List {
    instructions: Vec<u64>,
    cycles: u64,
}

impl List {
    /// As many lists as the loops need.
    pub fn split(pack: &CheckedPack, loops: &[Loop]) -> Vec<List> {
        let list = |loops: &[Loop]| {
            let mut instructions = vec![0; loops.len() + 1];
            List { cycles: write(pack, loops, &mut instructions), instructions }
        };
        loops.chunks(2 * (PROGRAM_ROWS - pack.first_free_row()) - 1).map(list).collect()
    }

    pub fn bytes(&self) -> usize {
        size_of::<List>() + size_of_val(self.instructions.as_slice())
    }

    pub fn run(&self, task: &mut Task, memory: &mut Memory) -> Result<(), WindowFull> {
        let staged = memory.stage_instructions(&self.instructions)?;
        task.start_list(staged, self.instructions.len().div_ceil(2), self.cycles);
        Ok(())
    }
}

/// Returns the list's cycles.
fn write(pack: &CheckedPack, loops: &[Loop], instructions: &mut [u64]) -> u64 {
    instructions[loops.len()] = Instruction::Ret { strides: [0; 3] }.encode();
    let write = |(slot, &(count, kernel, arguments)): (&mut u64, &Loop)| {
        *slot = Instruction::Call(pack.call(kernel, arguments).times(count)).encode();
        count as u64 * pack.cycles(kernel)
    };
    instructions.iter_mut().zip(loops).map(write).sum()
}

/// Runs a few counted loops as one list, so that the core need not wait for the sequencer between them.
pub fn run_all(task: &mut Task, memory: &mut Memory, loops: &[Loop]) -> Result<(), WindowFull> {
    let (staged, instructions) = memory.instructions(loops.len() + 1)?;
    task.start_list(staged, instructions.len().div_ceil(2), write(task.microcode(), loops, instructions));
    Ok(())
}
