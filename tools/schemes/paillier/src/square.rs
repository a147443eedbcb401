//! Powers modulo the square of n, in a time that depends on no secret.
//!
//! A residue is kept as a + b n. The b b' n² of a product vanishes, so that takes three products and two reductions of
//! n's length, where one of twice the length takes as much as eight. Montgomery's reduction of a a' adds a multiple m
//! of n, which the other part then gives back.

use crypto_bigint::{BoxedUint, Resize};
use num_bigint::BigUint;
use zeroize::{DefaultIsZeroes, Zeroizing};

use crate::Error;
use crate::limbs::{self, LIMB_BITS, MASK, wide};
use crate::secret::Modulus;

/// With R so far above n, both parts stay below 2 n with no subtraction.
const SPARE_BITS: usize = 4;
const WINDOW: u32 = 5;

/// The limbs of a and of b.
type Residue = Zeroizing<Vec<[u64; 2]>>;

#[derive(Clone)]
pub struct Square {
    pub root: Modulus,
    pub whole: Modulus,
    limbs: Zeroizing<Vec<u64>>,
    /// -1/n modulo a limb's base.
    inverse: u64,
    /// R² mod n².
    entry: Residue,
}

fn limbs(value: &BoxedUint, count: usize) -> Zeroizing<Vec<u64>> {
    Zeroizing::new(limbs::from_bytes(&Zeroizing::new(value.to_le_bytes()), count))
}

fn integer(residue: &Residue, part: usize) -> BoxedUint {
    let bytes = Zeroizing::new(limbs::to_bytes(residue.iter().map(|limb| limb[part])));
    BoxedUint::from_le_slice_truncated(&bytes, (LIMB_BITS * residue.len()) as u32)
}

/// The state of a power.
struct Power<'a> {
    square: &'a Square,
    value: Residue,
    limbs: Zeroizing<Vec<Limb>>,
}

/// One limb of each part of both factors, of n, and of the multiples of n that reduce each part.
#[derive(Clone, Copy, Default)]
struct Limb {
    own: [u64; 2],
    other: [u64; 2],
    n: u64,
    multiples: [u64; 2],
}

impl DefaultIsZeroes for Limb {}

impl Square {
    pub fn new(n: &BigUint) -> Result<Square, Error> {
        let (root, whole, count) =
            (Modulus::new(n)?, Modulus::new(&(n * n))?, (n.bits() as usize + SPARE_BITS).div_ceil(LIMB_BITS));
        let limbs = limbs(root.get(), count);
        let step = |inverse: u64, _| inverse.wrapping_mul(limbs[0].wrapping_mul(inverse).wrapping_add(2));
        let mut square = Square { inverse: (0..6).fold(1, step) & MASK, root, whole, limbs, entry: Vec::new().into() };
        square.entry = square.split(&(BigUint::from(1u8) << (2 * count * LIMB_BITS)));
        Ok(square)
    }

    fn split(&self, value: &BigUint) -> Residue {
        let (b, a) = Zeroizing::new(self.whole.residue(value).retrieve()).div_rem(self.root.get().as_nz_ref());
        let [a, b] = [a, b].map(|part| limbs(&Zeroizing::new(part), self.limbs.len()));
        Zeroizing::new(a.iter().zip(b.iter()).map(|(&a, &b)| [a, b]).collect())
    }

    /// a and b of the power, for an exponent of at most so many bits. a is at most n, and b below 2 n.
    pub fn power_in_parts(&self, base: &BigUint, exponent: &BoxedUint, bits: u32) -> [Zeroizing<BoxedUint>; 2] {
        let count = self.limbs.len();
        let one: Residue = Vec::from_iter((0..count).map(|index| [u64::from(index == 0), 0])).into();
        let limbs = Vec::from_iter(self.limbs.iter().map(|&n| Limb { n, ..Limb::default() })).into();
        let mut power = Power { square: self, value: self.split(base), limbs };
        power.multiply(Some(&self.entry));
        let base = std::mem::replace(&mut power.value, one.clone());
        let window = WINDOW.min(bits.ilog2().max(2) / 2 + 1);
        let table = Vec::from_iter((0..1 << window).map(|index| {
            power.multiply(Some(if index == 0 { &self.entry } else { &base }));
            power.value.clone()
        }));
        let exponent = Zeroizing::new(exponent.resize(exponent.bits_precision().max(bits + window)));
        let mut chosen = one.clone();
        power.value.clone_from(&table[0]);
        for first in (0..bits).step_by(window as usize).rev() {
            (0..window).for_each(|_| power.multiply(None));
            let digit = (0..window).map(|bit| u64::from(exponent.bit(first + bit).to_u8()) << bit).sum::<u64>();
            chosen.fill([0; 2]);
            for (index, entry) in (0..).zip(&table) {
                let mask = std::hint::black_box(((index ^ digit).wrapping_sub(1) as i64 >> 63) as u64);
                chosen
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(entry.as_flattened())
                    .for_each(|(to, from)| *to |= from & mask);
            }
            power.multiply(Some(&chosen));
        }
        power.multiply(Some(&one));
        [0, 1].map(|part| integer(&power.value, part).into())
    }

    /// As [`Self::power_in_parts`], times a factor, modulo n².
    pub fn power(&self, factor: &BigUint, base: &BigUint, exponent: &BoxedUint, bits: u32) -> BigUint {
        let [a, b] = self.power_in_parts(base, exponent, bits).map(|part| self.whole.reduce(&part));
        crate::secret::plain(&((a + b * self.whole.reduce(self.root.get())) * self.whole.residue(factor)).retrieve())
    }
}

impl Power<'_> {
    /// Over R, by this factor or else by itself.
    fn multiply(&mut self, factor: Option<&[[u64; 2]]>) {
        let parts = self.value.iter().zip(factor.unwrap_or(&self.value));
        self.limbs
            .iter_mut()
            .zip(parts)
            .for_each(|(to, (&own, &other))| *to = Limb { own, other, multiples: [0; 2], ..*to });
        let one_way =
            |x: &Limb, y: &Limb| [wide(x.own[0], y.other[0]), wide(x.own[0], y.other[1]) + wide(x.own[1], y.other[0])];
        match factor {
            Some(_) => self.columns(one_way, |x, y| {
                let ([a, b], [c, d]) = (one_way(x, y), one_way(y, x));
                [a + c, b + d]
            }),
            None => self.columns(one_way, |x, y| {
                let [left, right] = [2 * x.own[0], 2 * y.own[0]];
                [wide(left, y.own[0]), wide(left, y.own[1]) + wide(right, x.own[1])]
            }),
        }
    }

    /// Two limbs add to both parts of a column: `one_way` with one from each factor, and `both_ways` also swapped.
    #[inline(always)]
    fn columns(&mut self, one_way: impl Fn(&Limb, &Limb) -> [u128; 2], both_ways: impl Fn(&Limb, &Limb) -> [u128; 2]) {
        let (all, value) = (&mut self.limbs[..], &mut self.value[..]);
        let (count, Square { limbs, inverse, .. }) = (all.len(), self.square);
        // The second sum takes -m as its complement, plus one.
        let (mut first, mut second) = (0u128, 1u128);
        for column in 0..2 * count {
            let mut rest = &all[(column + 1).saturating_sub(count)..count.min(column + 1)];
            while let [x, middle @ .., y] = rest {
                let [a, b] = both_ways(x, y);
                first += a + wide(x.multiples[0], y.n) + wide(y.multiples[0], x.n);
                second += b + wide(x.multiples[1], y.n) + wide(y.multiples[1], x.n);
                rest = middle;
            }
            if let [x] = rest {
                let [a, b] = one_way(x, x);
                first += a + wide(x.multiples[0], x.n);
                second += b + wide(x.multiples[1], x.n);
            }
            if column < count {
                let m = (first as u64).wrapping_mul(*inverse) & MASK;
                (first, second) = (first + wide(m, limbs[0]), second + u128::from(MASK - m));
                let k = (second as u64).wrapping_mul(*inverse) & MASK;
                second += wide(k, limbs[0]);
                all[column].multiples = [m, k];
            } else {
                second += u128::from(MASK);
                value[column - count] = [first as u64 & MASK, second as u64 & MASK];
            }
            (first, second) = (first >> LIMB_BITS, second >> LIMB_BITS);
        }
    }
}

#[test]
fn it_agrees_with_num_bigint_at_any_lengths() {
    use rand::SeedableRng;

    use crate::random::Random;
    use crate::secret::fixed;

    let (mut random, one) = (rand::rngs::StdRng::seed_from_u64(1), BigUint::from(1u8));
    for (bits, exponent_bits) in [(2, 9), (56, 1), (57, 64), (116, 200), (1024, 1024), (1316, 33), (4096, 70)] {
        for n in [(&one << bits) - 1u8, (&one << (bits - 1)) + 1u8, random.bits(bits) | &one | &one << (bits - 1)] {
            let (square, whole, factor) = (Square::new(&n).unwrap(), &n * &n, random.bits(bits));
            for base in [BigUint::ZERO, one.clone(), n.clone(), &whole - 1u8, random.bits(3 * bits)] {
                for exponent in [BigUint::ZERO, random.bits(exponent_bits)] {
                    let found = square.power(&factor, &base, &fixed(&exponent, 0), exponent_bits as u32);
                    assert_eq!(found, base.modpow(&exponent, &whole) * &factor % &whole, "{n} {base} {exponent}");
                }
            }
        }
    }
}
