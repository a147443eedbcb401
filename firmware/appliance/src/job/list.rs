//! Programs that the firmware builds.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel, Microcode};
use scotopic_isa::{Beat, Instruction, PROGRAM_ROWS};

use super::{Memory, Task};
use crate::Error;
use crate::fabric::Fabric;

/// A count of at least one, a kernel, and its first arguments.
pub type Loop = (usize, Kernel, [usize; 3]);

/// Calls with their operand addresses, which a core runs from behind the pack's program.
pub struct List {
    rows: Vec<Beat>,
    cycles: u64,
}

impl List {
    /// As many lists as the loops need.
    pub fn split(pack: &CheckedPack, loops: &[Loop]) -> Vec<List> {
        let list = |loops: &[Loop]| {
            let mut rows = vec![Beat::default(); List::rows(loops.len())];
            List { cycles: List::write(pack, loops, &mut rows), rows }
        };
        loops.chunks(2 * (PROGRAM_ROWS - pack.first_free_row()) - 1).map(list).collect()
    }

    /// For this many calls and a return.
    fn rows(calls: usize) -> usize {
        calls / 2 + 1
    }

    /// Returns the list's cycles.
    fn write(pack: &CheckedPack, loops: &[Loop], rows: &mut [Beat]) -> u64 {
        let (calls, end) = rows.as_flattened_mut().split_at_mut(loops.len());
        end.fill(Instruction::Ret { strides: [0; 3] }.encode());
        let write = |(slot, &(count, kernel, arguments)): (&mut u64, &Loop)| {
            *slot = Instruction::Call(pack.call(kernel, arguments).times(count)).encode();
            count as u64 * pack.profile(kernel).cycles()
        };
        calls.iter_mut().zip(loops).map(write).sum()
    }

    pub fn bytes(&self) -> usize {
        size_of::<List>() + size_of_val(self.rows.as_slice())
    }
}

pub trait Lists {
    fn run_list<F: Fabric>(&mut self, memory: &mut Memory<F>, list: &List) -> Result<(), Error>;

    /// Runs a few counted loops as one list, so that the core need not wait for the sequencer between them.
    fn run_all<F: Fabric>(&mut self, memory: &mut Memory<F>, loops: &[Loop]) -> Result<(), Error>;
}

impl Lists for Task<'_, '_> {
    fn run_list<F: Fabric>(&mut self, memory: &mut Memory<F>, list: &List) -> Result<(), Error> {
        let staged = memory.stage_beats(list.rows.len(), |beats| beats.copy_from_slice(&list.rows))?;
        self.start_list(staged, list.rows.len(), list.cycles);
        Ok(())
    }

    fn run_all<F: Fabric>(&mut self, memory: &mut Memory<F>, loops: &[Loop]) -> Result<(), Error> {
        let (rows, mut cycles) = (List::rows(loops.len()), 0);
        let staged = memory.stage_beats(rows, |rows| cycles = List::write(self.pack(), loops, rows))?;
        self.start_list(staged, rows, cycles);
        Ok(())
    }
}
