//! Products of ciphertexts, which are public. A table of residues takes the place of a long division.

use num_bigint::BigUint;

use crate::limbs::{self, LIMB_BITS, MASK, wide};

pub struct Multiplier<'a> {
    modulus: &'a BigUint,
    /// Entry j has limb j of the residue of each high limb's weight.
    columns: Vec<Paired>,
}

fn split(value: &BigUint, count: usize) -> Vec<u64> {
    let bytes = Vec::from_iter(value.iter_u64_digits().map(u64::to_le_bytes));
    limbs::from_bytes(bytes.as_flattened(), count)
}

fn dot(a: &[u64], b: &[u64]) -> u128 {
    a.iter().zip(b).map(|(&a, &b)| wide(a, b)).sum()
}

/// An even number of limbs, with the sum of their pairs' products. Winograd's dot product of two such takes half the work.
struct Paired(Vec<[u64; 2]>, u128);

impl Paired {
    fn new(limbs: &[u64]) -> Paired {
        let pairs = limbs.as_chunks().0;
        Paired(pairs.into(), pairs.iter().map(|&[a, b]| wide(a, b)).sum())
    }

    /// Only the sum on the way may wrap.
    fn dot(&self, other: &Paired) -> u128 {
        let products = self.0.iter().zip(&other.0).map(|(a, b)| wide(a[0] + b[1], a[1] + b[0]));
        products.fold(0, u128::wrapping_add).wrapping_sub(self.1 + other.1)
    }
}

/// The limbs of a number from the sums of its columns.
fn carried(columns: impl ExactSizeIterator<Item = u128>) -> Vec<u64> {
    let mut sum = 0;
    Vec::from_iter(columns.map(|column| {
        sum = (sum >> LIMB_BITS) + column;
        sum as u64 & MASK
    }))
}

impl<'a> Multiplier<'a> {
    pub fn new(modulus: &'a BigUint) -> Self {
        let count = (modulus.bits() as usize).div_ceil(LIMB_BITS).next_multiple_of(2);
        let first = (BigUint::from(1u8) << (count * LIMB_BITS)) % modulus;
        let weights = std::iter::successors(Some(first), |weight| Some((weight << LIMB_BITS) % modulus));
        let rows = Vec::from_iter(weights.take(count).map(|weight| split(&weight, count)));
        Multiplier {
            modulus,
            columns: (0..count).map(|limb| Paired::new(&Vec::from_iter(rows.iter().map(|row| row[limb])))).collect(),
        }
    }

    /// Of two residues.
    pub fn product(&self, a: &BigUint, b: &BigUint) -> BigUint {
        let count = self.columns.len();
        let (a, mut b) = (split(a, count), split(b, count));
        b.reverse();
        let column = |k: usize| if k < count { dot(&a, &b[count - 1 - k..]) } else { dot(&a[k + 1 - count..], &b) };
        let product = carried((0..2 * count).map(column));
        let (low, high) = (&product[..count], Paired::new(&product[count..]));
        let folded = |k: usize| self.columns.get(k).map_or(0, |column| u128::from(low[k]) + high.dot(column));
        let bytes = limbs::to_bytes(carried((0..count + 2).map(folded)).into_iter());
        BigUint::new(bytes.as_chunks().0.iter().map(|&digit| u32::from_le_bytes(digit)).collect()) % self.modulus
    }
}

#[test]
fn it_agrees_with_a_division_at_any_length() {
    use rand::SeedableRng;

    use crate::random::Random;

    let (mut random, one) = (rand::rngs::StdRng::seed_from_u64(1), BigUint::from(1u8));
    for bits in [2, 60, 61, 120, 4096, 8192, 10_000] {
        for modulus in [(&one << bits) - 1u8, (&one << (bits - 1)) + 1u8, random.bits(bits) | &one << (bits - 1)] {
            let values = [BigUint::ZERO, one.clone(), &modulus - 1u8, random.bits(bits) % &modulus];
            let multiplier = Multiplier::new(&modulus);
            for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                assert_eq!(multiplier.product(a, b), a * b % &modulus);
            }
        }
    }
}
