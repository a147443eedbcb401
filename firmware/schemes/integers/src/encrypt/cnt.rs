//! CNT's sum, Σ 2b[i] (χ[i] + δ[i]). The key holds each short correction δ, and the seed of the long rows χ.
//!
//! The cores generate the rows as they use them, which is quicker than reading them from DDR.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_compute::{Cores, Error, Job, Limbs, SLICE_CYCLES};
use scotopic_integer_kernels::rows::{self, *};
use scotopic_integer_kernels::{CHUNK_BITS, TAIL_BITS, rows_library, span_words};
use scotopic_isa::Width;

use super::Coins;
use crate::Group;
use crate::files::PublicKey;
use crate::long::{CHUNK_LIMBS, bits};

const _: () = assert!(SEGMENT_BITS == CHUNK_BITS, "a segment's sum must be a span");

/// What a key's seed is expanded into.
#[derive(Clone, Copy)]
pub enum Seed {
    /// The constant that a row's generator adds.
    Row = 0,
    /// Where all generators start in a segment.
    Segment = 1,
}

/// 255 bits of SHA-256, as a little-endian integer.
pub fn derive(seed: &[u8], purpose: Seed, index: usize) -> [u8; 32] {
    let mut digest = scotopic_store::sha256(&[seed, &[purpose as u8], &(index as u32).to_le_bytes()].concat());
    digest[31] &= 0x7f;
    digest
}

pub struct Rows {
    seeds: Limbs,
    starts: Limbs,
    corrections: Limbs,
    correction_words: usize,
}

/// Lays integers out for the cores: for each band, its integers' first words, then their second words, and so on.
fn in_bands(width: Width, words: usize, integers: impl ExactSizeIterator<Item: AsRef<[u64]>>) -> Limbs {
    let mut bands = Limbs::zeroed(integers.len().next_multiple_of(BAND) * words * width.limbs());
    for (row, integer) in integers.enumerate() {
        for (k, word) in integer.as_ref().chunks(width.limbs()).take(words).enumerate() {
            bits::copy(&mut bands[((row / BAND * words + k) * BAND + row % BAND) * width.limbs()..], word);
        }
    }
    bands
}

/// These bands, each of this many words a row.
fn bands(width: Width, words: usize, all: &[u64], bands: Range<usize>) -> &[u64] {
    let limbs = BAND * words * width.limbs();
    &all[bands.start * limbs..bands.end * limbs]
}

impl Rows {
    pub fn load(cores: &Cores, key: &PublicKey<'_>) -> Result<Rows, Error> {
        let (group, width) = (key.origin.group, cores.geometry().width);
        cores.reserve(4 * key.listed.len())?;
        let expand = |purpose, count| {
            in_bands(width, 1, (0..count).map(|index| bits::from_bytes(&derive(key.seed, purpose, index)).to_vec()))
        };
        let correction_words = group.listed().1.div_ceil(width.bits());
        let corrections: Vec<_> = key.each_listed().map(bits::from_bytes).collect();
        Ok(Rows {
            seeds: expand(Seed::Row, group.elements),
            starts: expand(Seed::Segment, group.row_bits().div_ceil(SEGMENT_BITS)),
            corrections: in_bands(width, correction_words, corrections.iter().map(|limbs| &**limbs)),
            correction_words,
        })
    }

    pub fn bytes(&self) -> usize {
        [&self.seeds, &self.starts, &self.corrections].into_iter().map(|limbs| size_of_val(&**limbs)).sum()
    }

    /// Integers that add up to the sum: the segments' chunks, their tails, and the corrections' share.
    pub async fn combine(&self, cores: &Cores, group: &Group, coins: &Coins) -> Result<[Limbs; 3], Error> {
        let (width, count) = (cores.geometry().width, cores.geometry().cores);
        let size = MULTIPLIER_BITS.partition_point(|&bits| bits <= group.multiplier_bits);
        let words = MULTIPLIER_BITS[size].div_ceil(width.bits());
        let multipliers = in_bands(width, words, coins.multipliers());
        let work = Work { rows: self, width, row_bits: group.row_bits(), size, words, multipliers };
        let (segments, bands) = (work.segments(), group.elements.div_ceil(BAND));
        let band_cycles =
            u64::from(rows_library(width).kernels[generated(size)].1) * (SEGMENT_BITS / STRIP_BITS) as u64;
        let step = (SLICE_CYCLES / band_cycles).max(1) as usize;

        let mut parts = [segments, segments + 1, 1].map(|chunks| Limbs::zeroed(chunks * CHUNK_LIMBS));
        for first in (0..=segments).step_by(count) {
            let tasks = first..(segments + 1).min(first + count);
            let mut spans = Vec::from_iter(tasks.clone().map(|_| Limbs::zeroed((CHUNK_BITS + TAIL_BITS) / 64)));
            for band in (0..bands).step_by(step) {
                let mut job = cores.job(rows_library(width))?;
                work.add(&mut job, tasks.clone(), band..bands.min(band + step), &spans)?;
                spans = job.finish().await?;
            }
            for (task, span) in tasks.zip(spans) {
                let (chunk, tail) = span.split_at(CHUNK_LIMBS);
                if task == segments {
                    bits::copy(&mut parts[2], chunk);
                } else {
                    bits::copy(&mut parts[0][task * CHUNK_LIMBS..], chunk);
                    bits::copy(&mut parts[1][(task + 1) * CHUNK_LIMBS..], tail);
                }
            }
        }
        Ok(parts)
    }
}

/// One encryption. It has a task for each segment, and a last one for the corrections.
struct Work<'a> {
    rows: &'a Rows,
    width: Width,
    row_bits: usize,
    /// The multipliers' place in [`MULTIPLIER_BITS`], and their words.
    size: usize,
    words: usize,
    multipliers: Limbs,
}

impl Work<'_> {
    fn segments(&self) -> usize {
        self.row_bits.div_ceil(SEGMENT_BITS)
    }

    /// Adds some bands to the span of each task, on a core of its own. The job's outputs are the new spans.
    fn add(
        &self,
        job: &mut Job<'static>,
        tasks: Range<usize>,
        some: Range<usize>,
        spans: &[Limbs],
    ) -> Result<(), Error> {
        let (Work { rows, width, size, words, .. }, columns) = (self, self.rows.correction_words);
        let mut stage = |words, all| job.memory.stage(bands(*width, words, all, some.clone()));
        let (seeds, multipliers) = (stage(1, &rows.seeds)?, stage(*words, &self.multipliers)?);
        let corrections = tasks.contains(&self.segments()).then(|| stage(columns, &rows.corrections)).transpose()?;
        for (core, (task, span)) in tasks.clone().zip(spans).enumerate() {
            let span = job.memory.stage(span)?;
            job.schedule.task_on(core).load(span, SPAN, span_words(*width));
            if task < self.segments() {
                let start = job.memory.stage(&rows.starts[task * width.limbs()..][..width.limbs()])?;
                job.schedule.task_on(core).load(start, START, 1);
            }
        }
        for band in 0..some.len() {
            job.schedule.barrier();
            job.schedule.broadcast(seeds + band * BAND, PARAMETERS, BAND);
            job.schedule.broadcast(multipliers + band * BAND * words, PARAMETERS + BAND, BAND * words);
            for (core, number) in tasks.clone().enumerate() {
                let mut task = job.schedule.task_on(core);
                task.run(rows::Kernel::Open as usize, [0, 0, WINDOW]);
                let added = if let Some(corrections) = corrections.filter(|_| number == self.segments()) {
                    task.load(corrections + band * BAND * columns, COLUMNS, BAND * columns);
                    task.repeat(columns, given(*size), [COLUMNS, SPAN, WINDOW]);
                    columns
                } else {
                    let bits = SEGMENT_BITS.min(self.row_bits - number * SEGMENT_BITS);
                    task.run(rows::Kernel::Start as usize, [START, 0, GENERATORS]);
                    task.repeat(bits / STRIP_BITS, generated(*size), [0, SPAN, GENERATORS]);
                    bits / width.bits()
                };
                task.run(rows::Kernel::Close as usize, [0, SPAN + added, WINDOW]);
            }
        }
        for core in 0..tasks.len() {
            let output = job.result(span_words(*width))?;
            job.schedule.task_on(core).store(SPAN, output, span_words(*width));
        }
        Ok(())
    }
}
