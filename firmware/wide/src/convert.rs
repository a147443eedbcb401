//! Into a ring and out of it: the constants that the cores derive from a modulus, and Montgomery's form.

use core::ops::Range;

use scotopic_compute::{Cores, Error, Limbs};
use scotopic_ring_kernels::Kernel;

use crate::integer::Integer;
use crate::{Array, Ring, Work};

impl Ring {
    /// Modulo an odd n of `bits` bits or one fewer, and above one. It may be secret.
    pub async fn new(cores: &Cores, n: &(impl Integer + ?Sized), bits: usize) -> Result<Ring, Error> {
        Ring::unprepared(cores, n, bits, 1)?.prepare(cores, bits).await
    }

    /// Modulo n^2, for an n as in [`Ring::new`].
    pub async fn squared(cores: &Cores, n: &(impl Integer + ?Sized), bits: usize) -> Result<Ring, Error> {
        Ring::unprepared(cores, n, bits, 2)?.prepare(cores, bits).await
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
}

fn power_of_two(work: &mut Work, exponent: usize, result: usize) {
    work.copy(work.ring().shape.one(), result);
    for bit in (0..=exponent.ilog2()).rev() {
        work.square(result, 1);
        work.repeat(exponent >> bit & 1, Kernel::Add, [result; 3]);
    }
}
