//! Powers with secret exponents. Every kind is a run of steps, each of which takes four bits as data.

use scotopic_compute::{Cores, Error, SLICE_CYCLES};
use scotopic_ring_kernels::{Kernel, TABLE};

use crate::{Array, Ring, Work};

/// Bases that share their squarings.
const LANES: usize = 4;
const STEPS_IN_LIMB: usize = 16;

/// Little-endian, one after another. A single one serves every base.
#[derive(Clone, Copy)]
pub struct Exponents<'a> {
    /// Each is below 2^`bits`. One that is negative is at least -2^`bits`, in two's complement.
    pub bits: usize,
    /// Bytes in each, as a whole number of limbs.
    pub size: usize,
    pub bytes: &'a [u8],
}

impl<'a> Exponents<'a> {
    pub fn single(bytes: &'a [u8], bits: usize) -> Self {
        Exponents { bits, size: bytes.len(), bytes }
    }

    fn count(&self) -> usize {
        self.bytes.len() / self.size
    }

    #[inline]
    fn piece<const N: usize>(&self, index: usize, place: usize) -> [u8; N] {
        let exponent = self.bytes.get(index * self.size..(index + 1) * self.size).unwrap_or(self.bytes);
        exponent.as_chunks().0.get(place).copied().unwrap_or([0; N])
    }

    fn sign(&self, index: usize) -> u16 {
        u16::from(self.piece::<1>(index, self.size - 1)[0] >> 7)
    }
}

/// Sixteen steps, from sixteen bits of each lane's exponent.
#[inline]
fn interleave(lane: impl Fn(usize) -> u16) -> u64 {
    const SPREADS: [(u32, u64); 4] =
        [(24, 0x0000_00ff_0000_00ff), (12, 0x000f_000f_000f_000f), (6, 0x0303_0303_0303_0303), (3, u64::MAX / 15)];
    let spread = |bits: u16| SPREADS.iter().fold(u64::from(bits), |bits, (by, mask)| (bits | bits << by) & mask);
    (0..LANES).fold(0, |steps, index| steps | spread(lane(index)) << index)
}

/// Tasks that each take the same steps.
struct Steps<'a> {
    /// `Window` for the powers of one base, or `Joint` for the products of four.
    kernel: Kernel,
    tasks: usize,
    steps: usize,
    /// A task's base in a lane.
    base: &'a dyn Fn(usize, usize) -> &'a [u64],
    /// One limb of a task's steps. The last step is at the low end of limb zero.
    limb: &'a dyn Fn(usize, usize) -> u64,
}

impl Steps<'_> {
    /// Each task starts from its total, or from one. A job takes as many steps as fit a slice.
    async fn run(self, ring: &Ring, cores: &Cores, mut totals: Option<Array>) -> Result<Array, Error> {
        let (total, stream, in_word) = (ring.slot(TABLE), ring.slot(TABLE + 1), ring.limbs(STEPS_IN_LIMB));
        let words = (SLICE_CYCLES as usize / (in_word * ring.cycles(self.kernel))).clamp(1, ring.room(TABLE + 1));
        let mut left = self.steps;
        loop {
            let taken = left.min(words * in_word);
            let advance = |work: &mut Work, task| {
                work.load(total, totals.as_ref().map_or(ring.one(), |totals| totals.get(task)));
                work.fill(stream, taken.div_ceil(in_word), |limbs| self.write(task, left, limbs, ring.limbs(1)));
                self.tabulate(work, task);
                for (word, first) in (0..taken).step_by(in_word).enumerate() {
                    work.repeat(in_word.min(taken - first), self.kernel, [stream + word, ring.slot(0), total]);
                }
                work.store(total, ring.words());
            };
            let advanced = ring.map(cores, self.tasks, ring.words(), advance).await?;
            left -= taken;
            if left == 0 {
                return Ok(advanced);
            }
            totals = Some(advanced);
        }
    }

    fn tabulate(&self, work: &mut Work, task: usize) {
        let ring = work.ring();
        if self.kernel == Kernel::Window {
            work.load(ring.slot(1), (self.base)(task, 0));
            return work.tabulate();
        }
        (0..LANES).for_each(|lane| work.load(ring.slot(1 << lane), (self.base)(task, lane)));
        work.copy(ring.shape.one(), ring.slot(0));
        for entry in (1..TABLE).filter(|entry| !entry.is_power_of_two()) {
            let rest = entry & (entry - 1);
            work.multiply(ring.slot(rest), ring.slot(entry - rest), ring.slot(entry));
        }
    }

    /// Writes the next of the steps that are `left`, from the top of the first word down.
    fn write(&self, task: usize, left: usize, limbs: &mut [u64], in_word: usize) {
        let mut source = (0..left.div_ceil(STEPS_IN_LIMB)).rev().map(|place| (self.limb)(task, place));
        let (unused, mut high) = (4 * (left.next_multiple_of(STEPS_IN_LIMB) - left), source.next().unwrap_or(0));
        for limb in limbs.chunks_exact_mut(in_word).flat_map(|word| word.iter_mut().rev()) {
            let low = source.next().unwrap_or(0);
            (*limb, high) = (high << unused | low >> 1 >> (63 - unused), low);
        }
    }
}

impl Ring {
    /// Item by item. Signed exponents need the bases' `inverses`.
    pub async fn powers(
        &self,
        cores: &Cores,
        bases: &Array,
        inverses: Option<&Array>,
        exponents: Exponents<'_>,
    ) -> Result<Array, Error> {
        let (kernel, tasks) = (Kernel::Window, bases.count().max(exponents.count()));
        // A sign bit weighs minus the next power of two, so the squarings start from the inverse.
        let mut totals = None;
        if let Some(inverses) = inverses {
            let (base, limb) = (&|task, _| inverses.get(task), &|task, _| exponents.sign(task).into());
            totals = Some(Steps { kernel, tasks, steps: 1, base, limb }.run(self, cores, None).await?);
        }
        let (base, limb) = (&|task, _| bases.get(task), &|task, i| u64::from_le_bytes(exponents.piece(task, i)));
        Steps { kernel, tasks, steps: exponents.bits.div_ceil(4), base, limb }.run(self, cores, totals).await
    }

    /// For each run of as many exponents as there are bases, the product of their [powers](Self::powers).
    pub async fn power_products(
        &self,
        cores: &Cores,
        bases: &Array,
        inverses: Option<&Array>,
        exponents: Exponents<'_>,
    ) -> Result<Array, Error> {
        let (length, groups) = (bases.count(), bases.count().div_ceil(LANES));
        let (kernel, tasks) = (Kernel::Joint, exponents.count() / length * groups);
        // A lane past the last base has it again, with an exponent of zero.
        let column = |task: usize, lane| task % groups * LANES + lane;
        let lanes = |task: usize, bits: &dyn Fn(usize) -> u16| {
            let (row, first) = (task / groups * length, column(task, 0));
            interleave(|lane| if first + lane < length { bits(row + first + lane) } else { 0 })
        };
        let mut totals = None;
        if let Some(inverses) = inverses {
            let base = &|task, lane| inverses.get(column(task, lane).min(length - 1));
            let limb = &|task, _| lanes(task, &|index| exponents.sign(index));
            totals = Some(Steps { kernel, tasks, steps: 1, base, limb }.run(self, cores, None).await?);
        }
        let base = &|task, lane| bases.get(column(task, lane).min(length - 1));
        let limb = &|task, place| lanes(task, &|index| u16::from_le_bytes(exponents.piece(index, place)));
        let parts = Steps { kernel, tasks, steps: exponents.bits, base, limb }.run(self, cores, totals).await?;
        self.products(cores, &parts, groups).await
    }

    /// What [`Ring::comb`] needs of each base, for exponents of `bits` bits.
    pub async fn teeth(&self, cores: &Cores, bases: &Array, bits: usize) -> Result<[Array; LANES], Error> {
        let mut teeth: [Array; LANES] = core::array::from_fn(|_| bases.clone());
        for lane in 1..LANES {
            let square = |work: &mut Work, index, result| {
                work.load(result, teeth[lane - 1].get(index));
                work.square(result, tooth_bits(bits));
            };
            teeth[lane] = self.elements(cores, bases.count(), square).await?;
        }
        Ok(teeth)
    }

    /// Raises fixed bases to one exponent, with a quarter of the squarings.
    pub async fn comb(&self, cores: &Cores, teeth: &[Array; LANES], exponent: Exponents<'_>) -> Result<Array, Error> {
        let steps = tooth_bits(exponent.bits);
        let piece = |lane, place| u16::from_le_bytes(exponent.piece(0, lane * steps / STEPS_IN_LIMB + place));
        let (base, limb) = (&|task, lane: usize| teeth[lane].get(task), &|_, i| interleave(|lane| piece(lane, i)));
        Steps { kernel: Kernel::Joint, tasks: teeth[0].count(), steps, base, limb }.run(self, cores, None).await
    }
}

fn tooth_bits(bits: usize) -> usize {
    bits.div_ceil(LANES).next_multiple_of(STEPS_IN_LIMB)
}
