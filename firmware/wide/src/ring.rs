//! A modulus, and where its elements stand in a core.

use scotopic_check::{Library, Microcode};
use scotopic_compute::{Cores, Error, Limbs};
use scotopic_isa::DATA_WORDS;
use scotopic_ring_kernels::{Kernel, Shape};
use scotopic_secret::{reveal, reveal_word};
use subtle::ConstantTimeEq;

use crate::integer::Integer;

/// A job's program, commands and lists, when it has few elements.
const BATCH_BYTES: usize = 256 << 10;

pub struct Ring {
    pub(crate) library: &'static Library,
    pub(crate) shape: Shape,
    /// The words from the modulus on, as every core gets them.
    pub(crate) parameters: Limbs,
    pub(crate) minus_one: Limbs,
    /// As an integer.
    pub(crate) largest: Limbs,
}

impl Ring {
    pub(crate) fn unprepared(
        cores: &Cores,
        n: &(impl Integer + ?Sized),
        bits: usize,
        digits: usize,
    ) -> Result<Ring, Error> {
        let width = cores.geometry().width;
        // A digit needs room to be slightly above n. Only an n that starts with 128 ones has none, and that shows.
        let words = bits.div_ceil(width.bits());
        let mut top = n.limbs().skip(words * width.limbs() - 2);
        let is_full = (top.next().unwrap_or(0) & top.next().unwrap_or(0)).ct_eq(&u64::MAX);
        let shape = Shape { words: words + usize::from(reveal(is_full.into())), digits };
        let library = scotopic_ring_kernels::library(width, shape);
        let library = library.ok_or_else(|| Error::unprocessable("bad_value", "the modulus is too long"))?;
        let mut parameters = Limbs::zeroed((shape.scratch() - shape.modulus()) * width.limbs());
        n.copy_to(&mut parameters[..words * width.limbs()]);
        Ok(Ring { library, shape, parameters, minus_one: Limbs::default(), largest: Limbs::default() })
    }

    /// Its sizes, and the addresses of its constants.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Words in an element.
    pub fn words(&self) -> usize {
        self.shape.element()
    }

    /// Bits in an element.
    pub fn bits(&self) -> usize {
        self.words() * self.library.width.bits()
    }

    pub fn n(&self) -> &[u64] {
        &self.parameters[..self.digit_limbs()]
    }

    pub fn digit_limbs(&self) -> usize {
        self.limbs(self.shape.words)
    }

    /// The element that stands for one.
    pub fn one(&self) -> &[u64] {
        &self.parameters[self.limbs(self.shape.one() - self.shape.modulus())..][..self.limbs(self.words())]
    }

    /// The addresses of a core's first free elements, which follow each other.
    pub fn slots<const N: usize>(&self) -> [usize; N] {
        core::array::from_fn(|index| self.slot(index))
    }

    /// Whether an integer is below the modulus. Both must be public.
    pub fn holds(&self, integer: &[u8]) -> bool {
        let (low, high) = integer.split_at(integer.len().min(size_of_val(&*self.largest)));
        let (own, spare) = self.largest.split_at(low.len() / 8);
        let (own, mut spare) = (own.limbs().map(reveal_word), spare.limbs().map(reveal_word));
        high.limbs().all(|limb| limb == 0) && (spare.any(|limb| limb != 0) || low.limbs().rev().le(own.rev()))
    }

    /// Claims the heap for an operation that holds this many elements at once, and for its jobs.
    pub fn reserve(&self, cores: &Cores, elements: usize) -> Result<(), Error> {
        // A job holds a copy of its inputs and of its outputs.
        cores.reserve(3 * elements * size_of_val(self.one()) + BATCH_BYTES)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.parameters) + 2 * size_of_val(self.one())
    }

    #[inline]
    pub(crate) fn limbs(&self, words: usize) -> usize {
        words * self.library.width.limbs()
    }

    #[inline]
    pub fn slot(&self, index: usize) -> usize {
        self.library.reserved_words + index * self.words()
    }

    /// Words from this slot to the end of a core's memory.
    pub(crate) fn room(&self, slot: usize) -> usize {
        DATA_WORDS - self.slot(slot)
    }

    pub(crate) fn cycles(&self, kernel: Kernel) -> usize {
        self.library.cycles(kernel.into()) as usize
    }
}
