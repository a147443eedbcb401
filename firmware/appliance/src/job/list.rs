//! Programs that the firmware builds from a key.

use alloc::vec;
use alloc::vec::Vec;

use scotopic_check::{CheckedPack, Kernel, Pack};
use scotopic_isa::{Beat, Instruction, PROGRAM_ROWS};

/// Calls with their operand addresses, which a core runs from behind the pack's program.
pub struct List {
    pub(super) rows: Vec<Beat>,
    pub(super) cycles: u64,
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
