//! Multiplication by any power of g, from a table with a row for each digit of the exponent.

use alloc::vec::Vec;

use scotopic_check::words::{FP12, G1, G2};
use scotopic_check::{FIRST_ARGUMENT, Kernel};
use scotopic_compute::Memory;
use scotopic_isa::with_limbs;

use super::layout::{ELEMENT, REST};
use crate::{Error, Job, Task, points};

const DIGIT_BITS: usize = 4;
const DIGITS: usize = 64 / DIGIT_BITS;
/// The non-zero values of a digit.
const ROW: usize = (1 << DIGIT_BITS) - 1;

pub struct Powers(Vec<u64>);

impl Powers {
    pub fn compute(job: &mut Job) -> Result<Powers, Error> {
        const FIRST: usize = FIRST_ARGUMENT + 2 * (G1 + G2);
        let [g1, infinity, g2] = points::generators(job.microcode);
        let pairs = [g1, infinity, g2.clone(), g2].concat();
        let (input, output) = (job.memory.stage(&pairs)?, job.memory.output(DIGITS * ROW * FP12)?);

        let mut task = job.schedule.task();
        task.load(input, FIRST_ARGUMENT, 2 * (G1 + G2));
        task.run(Kernel::MillerLoop, [FIRST_ARGUMENT, FIRST_ARGUMENT + 2 * G1, FIRST]);
        task.run(Kernel::FinalExponentiation, [0, 0, FIRST]);
        let entry = |index| FIRST + index * FP12;
        for row in 0..DIGITS {
            (1..ROW).for_each(|index| task.run(Kernel::Multiply, [FIRST, entry(index - 1), entry(index)]));
            task.store(FIRST, output + row * ROW * FP12, ROW * FP12);
            task.run(Kernel::Multiply, [FIRST, entry(ROW - 1), FIRST]);
        }
        Ok(Powers(job.fetch(output, DIGITS * ROW * FP12)?))
    }

    /// g to each of these powers.
    pub fn of(&self, job: &mut Job, exponents: &[i64]) -> Result<Vec<u64>, Error> {
        let (one, output) = (job.memory.stage(job.microcode.identity())?, job.memory.output(exponents.len() * FP12)?);
        for (index, &exponent) in exponents.iter().enumerate() {
            let mut task = job.schedule.task();
            task.load(one, ELEMENT, FP12);
            self.apply(&mut task, &mut job.memory, exponent)?;
            task.store(ELEMENT, output + index * FP12, FP12);
        }
        Ok(job.fetch(output, exponents.len() * FP12)?)
    }

    /// Multiplies the core's element by g^exponent.
    pub fn apply(&self, task: &mut Task, memory: &mut Memory, exponent: i64) -> Result<(), Error> {
        let count = self.load_factors(task, memory, exponent.unsigned_abs())?;
        let kernel = if exponent < 0 { Kernel::MultiplyConjugate } else { Kernel::Multiply };
        task.repeat(count, kernel, [ELEMENT, REST, ELEMENT]);
        Ok(())
    }

    /// Loads elements whose product is g^exponent behind the core's element, and returns their number.
    pub fn load_factors(&self, task: &mut Task, memory: &mut Memory, exponent: u64) -> Result<usize, Error> {
        let (mut factors, mut count) = ([0; DIGITS], 0);
        let (mut rest, mut row) = (exponent, 0);
        while rest != 0 {
            if let Some(index) = (rest as usize & ROW).checked_sub(1) {
                factors[count] = row * ROW + index;
                count += 1;
            }
            (rest, row) = (rest >> DIGIT_BITS, row + 1);
        }
        if count > 0 {
            let (staged, words) = memory.input(count * FP12)?;
            with_limbs!(task.microcode().width, L => {
                let elements = self.0.as_chunks::<{ FP12 * L }>().0;
                words.as_chunks_mut().0.iter_mut().zip(&factors).for_each(|(slot, &factor)| *slot = elements[factor]);
            });
            task.load(staged, REST, count * FP12);
        }
        Ok(count)
    }
}
