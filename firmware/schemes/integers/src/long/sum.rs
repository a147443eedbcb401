//! Sums of long terms. It is the one place where carries are resolved.
//!
//! Each core adds up one chunk of every term, into a span that has room for the carries. Then the spans' tails pass
//! from each core to the next.

use alloc::vec::Vec;
use core::ops::Range;

use scotopic_compute::{Cores, Error, Job, Limbs, Place};
use scotopic_integer_kernels::sums::{Kernel, ONE, OPERANDS, SHORT, SPAN};
use scotopic_integer_kernels::{CHUNK_BITS, CHUNK_DIGITS, PRIMES, TAIL_BITS, chunk_words, sums_library, tail_words};
use scotopic_isa::{Destination, Source, Width};

use super::{Residues, bits};

pub const CHUNK_LIMBS: usize = CHUNK_BITS / 64;
/// A job adds about this many chunks, of all terms together.
const BATCH_CHUNKS: usize = 1024;

pub enum Term<'a> {
    Plain(&'a [u64]),
    /// A long integer, times one of at most [`SHORT_LIMBS`].
    Scaled(&'a [u64], &'a [u64]),
    /// A polynomial in the digits' base, moved up by this many chunks.
    Coefficients(Residues, usize),
}

/// The part of a term that a job adds.
struct Staged {
    chunks: Range<usize>,
    operands: Operands,
}

enum Operands {
    /// With its factor and that one's words, unless it is one.
    Words(Place, Option<(Place, usize)>),
    Residues([Place; PRIMES]),
}

/// These bits of the sum. If they do not start at zero, the result may be too small by less than 1 + 2^-64, since the
/// terms' lower chunks are left out.
pub async fn sum(cores: &Cores, terms: &[Term<'_>], bits: Range<usize>) -> Result<Limbs, Error> {
    let (width, count) = (cores.geometry().width, cores.geometry().cores);
    let chunks = bits.start.saturating_sub(TAIL_BITS + 64) / CHUNK_BITS..bits.end.div_ceil(CHUNK_BITS);
    let step = (BATCH_CHUNKS / terms.len().max(1)).max(1).next_multiple_of(count);
    let (mut total, mut carry) = (Limbs::with_room(chunks.len() * CHUNK_LIMBS), Limbs::zeroed(TAIL_BITS / 64));
    for first in chunks.clone().step_by(step) {
        let mut job = cores.job(sums_library(width))?;
        add(&mut job, width, terms, first..chunks.end.min(first + step), &carry)?;
        let outputs = job.finish().await?;
        total.append(&outputs[0]);
        carry.copy_from_slice(&outputs[1]);
    }
    Ok(bits::field(&total, (bits.start - chunks.start * CHUNK_BITS) as isize, bits.len()))
}

/// The job's outputs are the chunks, and what the last one carries.
fn add(job: &mut Job<'static>, width: Width, terms: &[Term], chunks: Range<usize>, carry: &[u64]) -> Result<(), Error> {
    let staged = terms.iter().map(|term| stage(job, width, term, &chunks)).collect::<Result<Vec<_>, _>>()?;
    let (words, tail, cores) = (chunk_words(width), tail_words(width), job.schedule.cores());
    let (output, last_carry) = (job.result(chunks.len() * words)?, job.result(tail)?);
    let (mut carry, passing) = (job.memory.stage(carry)?, job.memory.shared(tail)?);
    let span = |core: usize, word: usize| Source::Data { core: core as u8, address: (SPAN + word) as u32 };
    for first in chunks.clone().step_by(cores) {
        let round = first..chunks.end.min(first + cores);
        round.clone().enumerate().for_each(|(core, chunk)| add_chunk(job, width, core, &staged, chunk));
        let schedule = &mut job.schedule;
        schedule.barrier();
        let place = |core: usize| (output + (first - chunks.start + core) * words).into();
        for (core, chunk) in round.clone().enumerate() {
            schedule.copy(carry.into(), Destination::Data { cores: 1 << core, address: SHORT as u32 }, tail);
            schedule.task_on(core).run(Kernel::AddCarry as usize, [SHORT, 0, SPAN]);
            schedule.barrier();
            // The chunk before leaves while this one takes its carry.
            core.checked_sub(1).inspect(|&before| schedule.copy(span(before, 0), place(before), words));
            carry = if chunk + 1 == chunks.end { last_carry } else { passing };
            schedule.copy(span(core, words), carry.into(), tail);
        }
        schedule.copy(span(round.len() - 1, 0), place(round.len() - 1), words);
    }
    Ok(())
}

fn add_chunk(job: &mut Job<'static>, width: Width, core: usize, terms: &[Staged], chunk: usize) {
    let (mut task, [x, y]) = (job.schedule.task_on(core), OPERANDS);
    task.run(Kernel::Clear as usize, [0, 0, SPAN]);
    for Staged { chunks, operands } in terms.iter().filter(|term| term.chunks.contains(&chunk)) {
        let index = chunk - chunks.start;
        match *operands {
            Operands::Words(long, short) => {
                task.load(long + index * chunk_words(width), x, chunk_words(width));
                short.inspect(|&(short, words)| task.load(short, SHORT, words));
                let (factor, words) = short.map_or((ONE, 1), |(_, words)| (SHORT, words));
                task.repeat(words, Kernel::AddProduct as usize, [x, factor, SPAN]);
            }
            Operands::Residues(places) => {
                for (place, address) in places.into_iter().zip(OPERANDS) {
                    task.load(place + index * CHUNK_DIGITS, address, CHUNK_DIGITS);
                }
                task.run(Kernel::AddCoefficients as usize, [x, y, SPAN]);
            }
        }
    }
}

fn stage(job: &mut Job<'static>, width: Width, term: &Term, wanted: &Range<usize>) -> Result<Staged, Error> {
    let within =
        |first: usize, count: usize| wanted.start.clamp(first, first + count)..wanted.end.clamp(first, first + count);
    let mut input = |limbs: &[u64], words: usize| {
        job.memory.input(words).map(|(place, staged)| {
            bits::copy_padded(staged, limbs);
            place
        })
    };
    let (long, short) = match *term {
        Term::Plain(long) => (long, None),
        Term::Scaled(long, short) => (long, Some((short, short.len().div_ceil(width.limbs())))),
        Term::Coefficients(ref residues, first) => {
            let limbs = CHUNK_DIGITS * width.limbs();
            let chunks = within(first, residues[0].len() / limbs);
            let [low, high] = residues
                .each_ref()
                .map(|all| input(&all[(chunks.start - first) * limbs..], chunks.len() * CHUNK_DIGITS));
            return Ok(Staged { operands: Operands::Residues([low?, high?]), chunks });
        }
    };
    let chunks = within(0, long.len().div_ceil(CHUNK_LIMBS));
    let long = input(long.get(chunks.start * CHUNK_LIMBS..).unwrap_or_default(), chunks.len() * chunk_words(width))?;
    let short = short.map(|(short, words)| input(short, words).map(|place| (place, words))).transpose()?;
    Ok(Staged { chunks, operands: Operands::Words(long, short) })
}
