//! Many products of powers of the same bases, with short exponents. Each base gets one table of powers.
//! A core keeps some rows' totals, and the tables pass through it once for every four bits.

use alloc::vec::Vec;

use scotopic_check::Microcode;
use scotopic_compute::{Cores, Error, SLICE_CYCLES};
use scotopic_isa::Instruction;
use scotopic_ring_kernels::{Kernel, TABLE};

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
        // A list has eight bytes for each product of a job, and there is a copy of one core's.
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
                let (top, own) = (task * resident, resident.min(rows - task * resident));

                work.load(total(0), totals.get(task));
                if pass > 0 && first == 0 {
                    (0..own).for_each(|row| work.square(total(row), 4));
                }
                let column = |table| Column { from: &matrix.values[top * columns + first + table..], columns, shift };
                if matrix.constant_time {
                    for table in 0..taken.len() {
                        work.load_table(table);
                        work.fill(stream, 1, |word| column(table).pack(own, word));
                        work.repeat(own, kernel, [stream, self.slot(0), total(0)]);
                    }
                } else {
                    let write = |table, list: &mut [u64]| column(table).list(&of_row[..own], &of_digit, list);
                    work.sweep(taken.len(), (own, kernel), write);
                }
                work.store(total(0), resident * words);
            };
            totals = self.map_sharing(cores, tasks, resident * words, tables.span(taken.clone()), &mut advance).await?;
        }
        Ok(totals.regroup(self.limbs(words), rows))
    }
}

/// Four bits of each value, down a column.
struct Column<'a> {
    from: &'a [u32],
    columns: usize,
    shift: usize,
}

impl Column<'_> {
    #[inline]
    fn digit(&self, row: usize) -> usize {
        (self.from[row * self.columns] >> self.shift) as usize % TABLE
    }

    /// Puts them in a word of zeros, from its top down.
    fn pack(&self, rows: usize, word: &mut [u64]) {
        let top = word.len() - 1;
        (0..rows).for_each(|row| word[top - row / 16] |= (self.digit(row) as u64) << (60 - row % 16 * 4));
    }

    /// Writes a call for each that is not zero, and counts them. Out of line, its loop stays in registers.
    #[inline(never)]
    fn list(&self, of_row: &[u64], of_digit: &[u64; TABLE], list: &mut [u64]) -> usize {
        of_row.iter().enumerate().fold(0, |length, (row, of_row)| {
            let digit = self.digit(row);
            list[length] = of_row | of_digit[digit];
            length + usize::from(digit != 0)
        })
    }
}
