//! Integers as polynomials, and those as their transforms modulo each prime.

use alloc::vec::Vec;

use scotopic_compute::{Cores, Error, Limbs};
use scotopic_integer_kernels::spectra::{FREE, Kernel, STRIP};
use scotopic_integer_kernels::{CHUNK_DIGITS, DIGIT_BITS, PRIMES, spectra_library};
use scotopic_isa::Width;
use scotopic_ntt::{MAX_DEGREE, MIN_DEGREE};

use super::bits;

/// A factor of this many limbs leaves a word of a tail free at either width, for the carries of a sum.
pub const SHORT_LIMBS: usize = scotopic_integer_kernels::TAIL_BITS / 64 - scotopic_isa::Width::WIDEST.limbs();

/// Digits that are a whole number of limbs.
const RUN_DIGITS: usize = 8;
const RUN_LIMBS: usize = RUN_DIGITS * DIGIT_BITS / 64;
const DIGIT_LIMBS: usize = DIGIT_BITS.div_ceil(64);
/// The points that a core multiplies at once.
const TASK_POINTS: usize = 256;
/// About half a slice's work.
const BATCH_PRODUCTS: usize = 1 << 17;

/// A word for each point or coefficient, modulo each prime.
pub type Residues = [Limbs; PRIMES];

/// How the factors of a product are cut into blocks, so that no product of two blocks wraps around.
#[derive(Clone, Copy)]
pub struct Shape {
    pub points: usize,
    block_digits: usize,
}

const fn digits(limbs: usize) -> usize {
    (64 * limbs).div_ceil(DIGIT_BITS)
}

impl Shape {
    /// For factors of this many limbs. `None` if one is so short that it needs no transform.
    pub fn of(a: usize, b: usize) -> Option<Shape> {
        let points = (digits(a) + digits(b)).next_power_of_two().max(MIN_DEGREE);
        (a.min(b) > SHORT_LIMBS).then_some(match points {
            ..=MAX_DEGREE => Shape { points, block_digits: points },
            _ => Shape { points: MAX_DEGREE, block_digits: MAX_DEGREE / 2 },
        })
    }

    /// The memory of the first factor's transform, in such a product.
    pub fn spectrum_bytes(width: Width, a: usize, b: usize) -> usize {
        let points = Shape::of(a, b).map_or(0, |shape| digits(a).div_ceil(shape.block_digits) * shape.points);
        PRIMES * points * width.bytes()
    }

    /// The most memory that such a product takes: the factors' transforms, the product's, a job, and some integers.
    pub fn working_bytes(width: Width, a: usize, b: usize) -> usize {
        let factors = Shape::spectrum_bytes(width, a, b) + Shape::spectrum_bytes(width, b, a);
        2 * factors + factors.min(2 * BATCH_PRODUCTS * width.bytes()) + 6 * 8 * (a + b)
    }

    /// From one block of a product to the next.
    pub fn block_chunks(self) -> usize {
        self.block_digits / CHUNK_DIGITS
    }

    /// The spectrum of each block.
    pub async fn transform(self, cores: &Cores, limbs: &[u64]) -> Result<Vec<Residues>, Error> {
        let (word, mut blocks) = (cores.geometry().width.limbs(), Vec::new());
        for block in limbs.chunks(self.block_digits / RUN_DIGITS * RUN_LIMBS) {
            let (mut words, mut spectrum) = (Limbs::zeroed(self.points * word), Residues::default());
            words.chunks_mut(RUN_DIGITS * word).zip(block.chunks(RUN_LIMBS)).for_each(|(words, run)| split(run, words));
            for (prime, points) in spectrum.iter_mut().enumerate() {
                *points = scotopic_ntt::forward(cores, prime, self.points, &words).await?;
            }
            blocks.push(spectrum);
        }
        Ok(blocks)
    }

    /// The coefficients of a spectrum.
    pub async fn inverse(self, cores: &Cores, mut residues: Residues) -> Result<Residues, Error> {
        for (prime, words) in residues.iter_mut().enumerate() {
            *words = scotopic_ntt::inverse(cores, prime, self.points, words).await?;
        }
        Ok(residues)
    }
}

/// Gives each digit of a run a word.
fn split(run: &[u64], words: &mut [u64]) {
    let mut whole = [0; RUN_LIMBS];
    bits::copy(&mut whole, run);
    let word = words.len() / RUN_DIGITS;
    for digit in 0..RUN_DIGITS {
        let limb = |index: usize| bits::limb_at(&whole, (digit * DIGIT_BITS + 64 * index) as isize);
        let mut limbs: [u64; DIGIT_LIMBS] = core::array::from_fn(limb);
        bits::trim(&mut limbs, DIGIT_BITS);
        words[digit * word..][..DIGIT_LIMBS].copy_from_slice(&limbs);
    }
}

/// The sum of the pairs' products, at each point. There must be a pair.
pub async fn inner_product(cores: &Cores, pairs: &[[&Residues; 2]]) -> Result<Residues, Error> {
    let (width, mut residues) = (cores.geometry().width, Residues::default());
    let [x, y, z] = [0, 1, 2].map(|index| FREE + index * TASK_POINTS);
    for (prime, total) in residues.iter_mut().enumerate() {
        let length = pairs[0][0][prime].len();
        *total = Limbs::with_room(length);
        let step = (BATCH_PRODUCTS / pairs.len().next_power_of_two()).max(TASK_POINTS) * width.limbs();
        for part in (0..length).step_by(step).map(|first| first..length.min(first + step)) {
            let (mut job, points) = (cores.job(spectra_library(width, prime))?, part.len() / width.limbs());
            let factors = pairs.as_flattened().iter().map(|factor| job.memory.stage(&factor[prime][part.clone()]));
            let (factors, output) = (factors.collect::<Result<Vec<_>, _>>()?, job.result(points)?);
            for first in (0..points).step_by(TASK_POINTS) {
                let mut task = job.schedule.task();
                for (index, &[a, b]) in factors.as_chunks().0.iter().enumerate() {
                    task.load(a + first, x, TASK_POINTS);
                    task.load(b + first, y, TASK_POINTS);
                    let kernel = if index == 0 { Kernel::Multiply } else { Kernel::MultiplyAdd };
                    task.repeat(TASK_POINTS / STRIP, kernel as usize, [x, y, z]);
                }
                task.repeat(TASK_POINTS / STRIP, Kernel::Rescale as usize, [x, y, z]);
                task.store(z, output + first, TASK_POINTS);
            }
            total.append(&job.finish().await?[0]);
        }
    }
    Ok(residues)
}
