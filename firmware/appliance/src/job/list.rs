//! Programs that the firmware builds.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel, Pack};
use scotopic_isa::{Beat, Instruction, PROGRAM_ROWS};

/// A count of at least one, a kernel, and its first arguments.
pub type Loop = (usize, Kernel, [usize; 3]);

/// Calls with their operand addresses, which a core runs from behind the pack's program.
pub struct List {
    pub(super) rows: Vec<Beat>,
    pub(super) cycles: u64,
}

impl List {
    pub fn first_row(pack: &Pack) -> usize {
        pack.program.len().div_ceil(2)
    }

    /// As many lists as the loops need.
    pub fn split(pack: &CheckedPack, loops: &[Loop]) -> Vec<List> {
        let list = |loops: &[Loop]| {
            let mut rows = vec![Beat::default(); List::rows(loops.len())];
            List { cycles: List::write(pack, loops, &mut rows), rows }
        };
        loops.chunks(2 * (PROGRAM_ROWS - List::first_row(pack)) - 1).map(list).collect()
    }

    /// For this many calls and a return.
    pub(super) fn rows(calls: usize) -> usize {
        calls / 2 + 1
    }

    /// Returns the list's cycles.
    pub(super) fn write(pack: &CheckedPack, loops: &[Loop], rows: &mut [Beat]) -> u64 {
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
