//! A modulus, and the constants that the cores derive from it.

use core::hint::black_box;
use core::ops::Range;

use scotopic_check::{Library, Microcode};
use scotopic_compute::{Cores, Error, Limbs};
use scotopic_isa::DATA_WORDS;
use scotopic_ring_kernels::{Kernel, Shape};

use crate::integer::Integer;
use crate::{Array, Work};

/// A batch's program, commands and lists, when it has few elements.
const BATCH_BYTES: usize = 256 << 10;

pub struct Ring {
    pub(crate) library: &'static Library,
    pub(crate) shape: Shape,
    /// The words from the modulus on, as every core gets them.
    pub(crate) parameters: Limbs,
    pub(crate) minus_one: Limbs,
    /// As an integer.
    largest: Limbs,
}

impl Ring {
    /// Modulo an odd n of `bits` bits or one fewer, and above one. It may be secret.
    pub async fn new(cores: &Cores, n: &(impl Integer + ?Sized), bits: usize) -> Result<Ring, Error> {
        Ring::unprepared(cores, n, bits, 1)?.prepare(cores, bits).await
    }

    /// Modulo n^2, for an n as in [`Ring::new`].
    pub async fn squared(cores: &Cores, n: &(impl Integer + ?Sized), bits: usize) -> Result<Ring, Error> {
        Ring::unprepared(cores, n, bits, 2)?.prepare(cores, bits).await
    }

    fn unprepared(cores: &Cores, n: &(impl Integer + ?Sized), bits: usize, digits: usize) -> Result<Ring, Error> {
        let width = cores.geometry().width;
        // A digit needs room to be slightly above n. Only an n that starts with 128 ones has none.
        let words = bits.div_ceil(width.bits());
        let mut top = n.limbs().skip(words * width.limbs() - 2);
        let is_full = black_box(top.next().unwrap_or(0) & top.next().unwrap_or(0)) == u64::MAX;
        let shape = Shape { words: words + usize::from(is_full), digits };
        let library = scotopic_ring_kernels::library(width, shape);
        let library = library.ok_or_else(|| Error::refused("bad_value", "the modulus is too long"))?;
        let mut parameters = Limbs::zeroed((shape.scratch() - shape.modulus()) * width.limbs());
        n.copy_to(&mut parameters[..words * width.limbs()]);
        Ok(Ring { library, shape, parameters, minus_one: Limbs::default(), largest: Limbs::default() })
    }

    async fn prepare(mut self, cores: &Cores, bits: usize) -> Result<Ring, Error> {
        let (shape, word_bits, [a, b]) = (self.shape, self.library.width.bits(), self.slots());
        let (radix_bits, words) = ((shape.words + 1) * word_bits, shape.element());

        let first = self.map(cores, 2, words + 1, |work, task| {
            // One is -1/n modulo two. 2^(bits - 2) is below n, and doubles until it is R.
            let (start, times, kernel) = match task {
                0 => (0, radix_bits.ilog2() as usize + 1, Kernel::Refine),
                _ => (bits - 2, radix_bits + 2 - bits, Kernel::Add),
            };
            work.fill(a, words + 1, |limbs| limbs[start / 64] = 1 << (start % 64));
            work.repeat(times, kernel, [a; 3]);
            work.store(a, words + 1);
        });
        let first = first.await?;
        self.set(shape.inverse(), &first.get(0)[..self.limbs(shape.words + 1)]);
        self.set(shape.one(), &first.get(1)[..self.limbs(words)]);

        let mut largest = Limbs::with_room(self.limbs(words));
        (0..shape.digits).for_each(|_| largest.append(self.n()));
        largest.iter_mut().step_by(self.digit_limbs()).for_each(|lowest| *lowest &= !1);
        let shift_bits = shape.words * word_bits + (shape.digits - 1) * radix_bits;
        let second = self.map(cores, 2, 3 * words, |work, task| {
            power_of_two(work, [radix_bits, shift_bits][task], a);
            work.load(b, &largest);
            work.multiply(a, b, b + words);
            work.run(Kernel::Join, [b, b, b]);
            work.store(a, 3 * words);
        });
        let second = second.await?.regroup(self.limbs(words), 6);
        let (radix, shift, digit) = (second.get(0), second.get(3), self.digit_limbs());
        self.set(shape.radix(), radix);
        if shape.digits == 1 {
            self.set(shape.shift(), shift);
        } else {
            for (place, part) in shift.chunks(digit).zip(radix.chunks(digit)).flat_map(<[_; 2]>::from).enumerate() {
                self.set(shape.shift() + place * shape.words, part);
            }
        }
        Ok(Ring { largest: second.get(1).into(), minus_one: second.get(2).into(), ..self })
    }

    fn set(&mut self, address: usize, limbs: &[u64]) {
        let first = self.limbs(address - self.shape.modulus());
        self.parameters[first..][..limbs.len()].copy_from_slice(limbs);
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
        high.limbs().all(|limb| limb == 0)
            && (spare.iter().any(|&limb| limb != 0) || low.limbs().rev().le(own.limbs().rev()))
    }

    /// Claims the heap for an operation that holds this many elements at once, and for its batches.
    pub fn reserve(&self, cores: &Cores, elements: usize) -> Result<(), Error> {
        // A batch holds a copy of its inputs and of its outputs.
        cores.reserve(3 * elements * size_of_val(self.one()) + BATCH_BYTES)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.parameters) + 2 * size_of_val(self.one())
    }

    /// The elements that stand for these integers, which are below 2^`bits`.
    pub async fn import<'a, I: Integer + ?Sized + 'a>(
        &self,
        cores: &Cores,
        count: usize,
        bits: usize,
        integer: impl Fn(usize) -> &'a I,
    ) -> Result<Array, Error> {
        self.elements(cores, count, |work, index, result| work.import(integer(index), bits, result)).await
    }

    /// The integers, below the modulus, that these elements stand for.
    pub async fn export(&self, cores: &Cores, elements: &Array) -> Result<Array, Error> {
        let export = |work: &mut Work, some: Range<usize>| {
            work.load(self.slot(0), elements.span(some.clone()));
            (0..some.len()).for_each(|index| work.export(self.slot(index)));
        };
        self.blocks(cores, elements.count(), export).await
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

fn power_of_two(work: &mut Work, exponent: usize, result: usize) {
    work.copy(work.ring().shape.one(), result);
    for bit in (0..=exponent.ilog2()).rev() {
        work.square(result, 1);
        work.repeat(exponent >> bit & 1, Kernel::Add, [result; 3]);
    }
}
