//! Many products of powers of the same bases, with short exponents. Each base gets one table of powers.
//! A core keeps some rows' totals, and the tables pass through it once for every four bits.

use alloc::vec::Vec;

use scotopic_check::Microcode;
use scotopic_compute::{Cores, Error, SLICE_CYCLES};
use scotopic_isa::Instruction;
use scotopic_rings::{Kernel, TABLE};

use crate::{Array, Ring, Work};

/// Rows on one core. Their four bits each fit a word.
const MOST_RESIDENT: usize = 64;

/// Exponents below 2^`bits`, row by row, with a column for each base.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [u32],
    pub bits: usize,
    /// Otherwise the values choose addresses, and zeros are skipped.
    pub constant_time: bool,
}

impl Ring {
    /// For each row, the product of the bases' powers. It claims the memory for its tables.
    pub async fn matrix_powers(&self, cores: &Cores, bases: &Array, matrix: Matrix<'_>) -> Result<Array, Error> {
        let (columns, rows, words) = (bases.count(), matrix.values.len() / bases.count(), self.words());
        self.reserve(cores, TABLE * columns)?;
        // A list has eight bytes for each product of a batch, and there is a copy of one core's.
        cores.reserve(8 * (cores.geometry().cores + 1) * SLICE_CYCLES as usize / self.cycles(Kernel::Square))?;
        let tables = self.map(cores, columns, TABLE * words, |work, column| {
            work.load(self.slot(1), bases.get(column));
            work.tabulate();
            work.store(self.slot(0), TABLE * words);
        });
        let tables = tables.await?;

        let resident = ((self.room(TABLE) - 1) / words).min(MOST_RESIDENT).min(rows.div_ceil(cores.geometry().cores));
        let (tasks, stream) = (rows.div_ceil(resident), self.slot(TABLE + resident));
        let total = |row| self.slot(TABLE + row);
        let kernel = if matrix.constant_time { Kernel::Lookup } else { Kernel::Multiply };
        // The sequencer loads the cores' tables one after another.
        let loading = cores.geometry().cores * TABLE * words * self.library.width.beats();
        let at_once = (SLICE_CYCLES as usize / loading.max(resident * self.cycles(kernel))).max(1);

        let mut totals =
            Array::of((0..tasks * resident).map(|_| self.one())).regroup(self.limbs(resident * words), tasks);
        // Calls are the bulk of the firmware's work, so each is put together from two encoded parts.
        let call = |bases| Instruction::Call(self.library.call(kernel.into(), bases)).encode();
        let of_row: Vec<u64> = (0..resident).map(|row| call([total(row), 0, total(row)])).collect();
        let of_digit: [u64; TABLE] = core::array::from_fn(|digit| call([0, self.slot(digit), 0]));
        let passes = matrix.bits.div_ceil(4);
        for (pass, first) in (0..passes).flat_map(|pass| (0..columns).step_by(at_once).map(move |first| (pass, first)))
        {
            let (taken, shift) = (first..columns.min(first + at_once), 4 * (passes - 1 - pass));
            let mut advance = |work: &mut Work, task: usize| {
                let own = matrix.values[task * resident * columns..].chunks_exact(columns).take(resident);

                work.load(total(0), totals.get(task));
                if pass > 0 && first == 0 {
                    (0..own.len()).for_each(|row| work.square(total(row), 4));
                }
                for column in taken.clone() {
                    work.load_common((column - first) * TABLE * words, self.slot(0), TABLE * words);
                    let digits = own.clone().map(|row| (row[column] >> shift) as usize % TABLE).enumerate();
                    if matrix.constant_time {
                        work.fill(stream, 1, |limbs| {
                            let top = limbs.len() - 1;
                            digits.for_each(|(row, digit)| {
                                limbs[top - row / 16] |= (digit as u64) << (60 - row % 16 * 4)
                            });
                        });
                        work.repeat(own.len(), kernel, [stream, self.slot(0), total(0)]);
                    } else {
                        let calls = digits.filter(|&(_, digit)| digit != 0);
                        work.list(own.len(), kernel, calls.map(|(row, digit)| of_row[row] | of_digit[digit]));
                    }
                }
                work.store(total(0), resident * words);
            };
            totals = self.map_sharing(cores, tasks, resident * words, tables.span(taken.clone()), &mut advance).await?;
        }
        Ok(totals.regroup(self.limbs(words), rows))
    }
}
