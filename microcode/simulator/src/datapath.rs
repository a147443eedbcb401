//! One core's arithmetic, as `docs/microcode.md` defines it.

use scotopic_isa::{Finish, GUARD_BITS, MODULUS_ROWS, SCALE_BITS};

const SCALE_MASK: u64 = (1 << SCALE_BITS) - 1;

/// The low `N` limbs of a product.
#[inline]
fn multiply<const A: usize, const B: usize, const N: usize>(a: &[u64; A], b: &[u64; B]) -> [u64; N] {
    let mut product = [0; N];
    for i in 0..A {
        let mut carry = 0;
        for j in 0..B.min(N - i) {
            (product[i + j], carry) = a[i].carrying_mul_add(b[j], product[i + j], carry);
        }
        if i + B < N {
            product[i + B] = carry;
        }
    }
    product
}

/// The sum and its carry.
#[inline]
fn add<const N: usize>(mut a: [u64; N], b: &[u64; N]) -> ([u64; N], bool) {
    let mut carry = false;
    for (limb, &other) in a.iter_mut().zip(b) {
        (*limb, carry) = limb.carrying_add(other, carry);
    }
    (a, carry)
}

/// The difference and its borrow.
#[inline]
fn subtract<const N: usize>(mut a: [u64; N], b: &[u64; N]) -> ([u64; N], bool) {
    let mut borrow = false;
    for (limb, &other) in a.iter_mut().zip(b) {
        (*limb, borrow) = limb.borrowing_sub(other, borrow);
    }
    (a, borrow)
}

/// The low word of floor(value / R).
#[inline]
fn above_radix<const L: usize>(value: &[u64]) -> [u64; L] {
    std::array::from_fn(|i| value[L + i] >> SCALE_BITS | value[L + i + 1] << (64 - SCALE_BITS))
}

/// A word has `L` limbs. A scaled operand, or a residue modulo R, has `E`, which is one more. A product,
/// or the sign-extended accumulator, has `D`, which is one more than twice as many.
pub struct Datapath<const L: usize, const E: usize, const D: usize> {
    /// The rows of the modulus memory.
    modulus: [[u64; L]; MODULUS_ROWS],
    accumulator: [u64; D],
}

impl<const L: usize, const E: usize, const D: usize> Datapath<L, E, D> {
    /// With an accumulator of zero.
    pub fn new(modulus: &[u64]) -> Self {
        Datapath { modulus: std::array::from_fn(|row| modulus.as_chunks().0[row]), accumulator: [0; D] }
    }

    #[inline]
    pub fn add(&self, a: &[u64; L], b: &[u64; L]) -> [u64; L] {
        let (sum, carry) = add(*a, b);
        let (reduced, borrow) = subtract(sum, &self.modulus[0]);
        if carry || !borrow { reduced } else { sum }
    }

    #[inline]
    pub fn subtract(&self, a: &[u64; L], b: &[u64; L]) -> [u64; L] {
        let (difference, borrow) = subtract(*a, b);
        self.lift(difference, borrow)
    }

    /// Accumulates `scale * a * b`, and returns the word that `finish` writes.
    #[inline]
    pub fn mac(&mut self, a: &[u64; L], b: &[u64; L], scale: i8, finish: Finish) -> Option<[u64; L]> {
        let scaled: [u64; E] = multiply(&[scale.unsigned_abs().into()], b);
        let product: [u64; D] = multiply(a, &scaled);
        let step = if scale < 0 { subtract } else { add };
        let (mut sum, _) = step(self.accumulator, &product);
        let unused = 64 - SCALE_BITS - GUARD_BITS;
        sum[2 * L] = ((sum[2 * L] << unused) as i64 >> unused) as u64;

        let low: [u64; L] = std::array::from_fn(|i| sum[i]);
        let sign = (sum[2 * L] as i64 >> 63) as u64;
        let (written, kept) = match finish {
            Finish::Keep => (None, sum),
            Finish::Reduce => (Some(self.reduce(&sum, sign != 0)), [0; D]),
            Finish::Shift => (Some(low), std::array::from_fn(|i| *sum.get(L + i).unwrap_or(&sign))),
            Finish::Flush => (Some(low), [0; D]),
        };
        self.accumulator = kept;
        written
    }

    #[inline]
    fn reduce(&self, sum: &[u64; D], negative: bool) -> [u64; L] {
        let [p, inverse_low, inverse_high] = &self.modulus;
        let inverse: [u64; E] = std::array::from_fn(|i| *inverse_low.get(i).unwrap_or(&inverse_high[0]));
        let mut quotient: [u64; E] = multiply(&inverse, sum);
        quotient[L] &= SCALE_MASK;
        self.subtract(&self.lift(above_radix(sum), negative), &above_radix(&multiply::<L, E, D>(p, &quotient)))
    }

    /// Adds p to a negative value.
    #[inline]
    fn lift(&self, value: [u64; L], negative: bool) -> [u64; L] {
        let mask = u64::from(negative).wrapping_neg();
        add(value, &self.modulus[0].map(|limb| limb & mask)).0
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::{BigInt, BigUint, RandBigInt};
    use num_integer::Integer;
    use rand::{Rng, SeedableRng};
    use scotopic_isa::{MAX_WEIGHT, Width};

    use super::*;

    fn word<const L: usize>(value: &BigUint) -> [u64; L] {
        std::array::from_fn(|i| value.iter_u64_digits().nth(i).unwrap_or(0))
    }

    #[test]
    fn sums_of_products_match_big_integers_up_to_the_full_weight() {
        for &width in Width::ALL {
            scotopic_isa::with_limbs!(width, L => check_sums::<L, { L + 1 }, { 2 * L + 1 }>(width));
        }
    }

    fn check_sums<const L: usize, const E: usize, const D: usize>(width: Width) {
        let word = word::<L>;
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let radix = BigUint::from(1u8) << width.radix_bits();
        for case in 0..2000 {
            let p = match case % 4 {
                0 => (BigUint::from(1u8) << width.bits()) - 1u8,
                1 => BigUint::from(3u8),
                _ => rng.gen_biguint(width.bits() as u64) | BigUint::from(1u8),
            };
            let inverse = p.modinv(&radix).unwrap();
            let modulus = [word(&p), word(&inverse), word(&(&inverse >> width.bits()))];
            let mut datapath = Datapath::<L, E, D>::new(modulus.as_flattened());
            let residue = |value: BigInt| word(value.mod_floor(&p.clone().into()).magnitude());
            let (mut weight, mut sum) = (MAX_WEIGHT, BigInt::ZERO);
            while weight > 0 {
                let [a, b] = [(); 2].map(|()| match rng.gen_range(0..5) {
                    0 => BigUint::from(rng.gen_range(0..2u8)),
                    1 | 2 => &p - 1u8,
                    _ => rng.gen_biguint_below(&p),
                });
                let (wa, wb, a, b) = (word(&a), word(&b), BigInt::from(a), BigInt::from(b));
                assert_eq!(datapath.add(&wa, &wb), residue(&a + &b));
                assert_eq!(datapath.subtract(&wa, &wb), residue(&a - &b));
                let magnitude = rng.gen_range(1..=weight.min(127));
                let scale = if rng.r#gen() { magnitude } else { -magnitude };
                weight -= magnitude;
                sum += a * b * scale;
                let finish = if weight == 0 { Finish::Reduce } else { Finish::Keep };
                let expected = (weight == 0).then(|| residue(&sum * BigInt::from(radix.modinv(&p).unwrap())));
                assert_eq!(datapath.mac(&wa, &wb, scale as i8, finish), expected);
            }
        }
    }

    #[test]
    fn shifts_give_the_words_of_a_signed_multiword_product() {
        let (width, ones) = (Width::W256, [u64::MAX; 4]);
        let mut datapath = Datapath::<4, 5, 9>::new(&[0; 4 * MODULUS_ROWS]);
        let words = [(-3, Finish::Shift), (0, Finish::Shift), (0, Finish::Flush)]
            .map(|(scale, finish)| datapath.mac(&ones, &ones, scale, finish).unwrap());
        let full: BigUint = (BigUint::from(1u8) << width.bits()) - 1u8;
        let expected = (BigUint::from(1u8) << (3 * width.bits())) - full.pow(2) * 3u8;
        assert_eq!(words, [0, 1, 2].map(|i| word(&(&expected >> (i * width.bits())))));
    }
}
