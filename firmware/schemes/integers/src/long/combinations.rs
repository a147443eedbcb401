//! Several sums of the same long integers, each under multipliers of its own.
//!
//! A core takes one sum from its first chunk to its last, so all the cores share one broadcast of each integer.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_compute::{Cores, Error, Job, Limbs};
use scotopic_integer_kernels::sums::{Kernel, OPERANDS, SHORT, SPAN};
use scotopic_integer_kernels::{TAIL_BITS, chunk_words, sums_library, tail_words};
use scotopic_isa::{Destination, Source};

use super::{CHUNK_LIMBS, bits};

/// A job takes about this many chunks, of all the integers together.
const BATCH_CHUNKS: usize = 2048;

/// Each of `rows` has a word for each integer, and there is a core for each row. The sums have `limbs` limbs.
pub async fn combinations(
    cores: &Cores,
    integers: &[Limbs],
    rows: &[Limbs],
    limbs: usize,
) -> Result<Vec<Limbs>, Error> {
    let (chunks, step) = (limbs.div_ceil(CHUNK_LIMBS), (BATCH_CHUNKS / integers.len()).max(1));
    let mut sums = Vec::from_iter(rows.iter().map(|_| Limbs::with_room(limbs)));
    let mut carries = Limbs::zeroed(rows.len() * TAIL_BITS / 64);
    for first in (0..chunks).step_by(step) {
        let mut job = cores.job(sums_library(cores.geometry().width))?;
        add(&mut job, integers, rows, first..chunks.min(first + step), &carries)?;
        let outputs = job.finish().await?;
        sums.iter_mut().zip(&outputs).for_each(|(sum, more)| sum.append(&more[..more.len().min(limbs - sum.len())]));
        carries.copy_from_slice(&outputs[rows.len()]);
    }
    Ok(sums)
}

/// The job's outputs are each row's chunks, and then what they all carry.
fn add(
    job: &mut Job<'static>,
    integers: &[Limbs],
    rows: &[Limbs],
    chunks: Range<usize>,
    carries: &[u64],
) -> Result<(), Error> {
    let (width, [term, multipliers]) = (job.microcode.width, OPERANDS);
    let (words, tail) = (chunk_words(width), tail_words(width));
    let core = |core: usize, address: usize| Destination::Data { cores: 1 << core, address: address as u32 };
    let (mut terms, mut outputs) = (Vec::new(), Vec::new());
    for integer in integers {
        let (place, staged) = job.memory.input(chunks.len() * words)?;
        bits::copy_padded(staged, integer.get(chunks.start * CHUNK_LIMBS..).unwrap_or_default());
        terms.push(place);
    }
    for (index, row) in rows.iter().enumerate() {
        job.schedule.copy(job.memory.stage(row)?.into(), core(index, multipliers), integers.len());
        outputs.push(job.result(chunks.len() * words)?);
    }
    let (mut carried, carries) = (job.memory.stage(carries)?, job.result(rows.len() * tail)?);
    let schedule = &mut job.schedule;
    for chunk in 0..chunks.len() {
        (0..rows.len()).for_each(|row| schedule.copy((carried + row * tail).into(), core(row, SHORT), tail));
        schedule.run(0..rows.len(), Kernel::Clear as usize, [0, 0, SPAN]);
        schedule.run(0..rows.len(), Kernel::AddCarry as usize, [SHORT, 0, SPAN]);
        for (index, &place) in terms.iter().enumerate() {
            // Each comes while the cores add the one before.
            let address = term + index % 2 * 2 * (multipliers - term);
            schedule.fill(place + chunk * words, rows.len(), address, words);
            schedule.run(0..rows.len(), Kernel::AddProduct as usize, [address, multipliers + index, SPAN]);
        }
        for (row, &output) in outputs.iter().enumerate() {
            let span = |word: usize| Source::Data { core: row as u8, address: (SPAN + word) as u32 };
            schedule.copy(span(0), (output + chunk * words).into(), words);
            schedule.copy(span(words), (carries + row * tail).into(), tail);
        }
        carried = carries;
    }
    Ok(())
}
