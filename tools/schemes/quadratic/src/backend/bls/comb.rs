//! A signed comb over the curve's endomorphisms, for a block of bases.
//!
//! With u the magnitude of the curve's parameter, r < u^4. So a scalar is a sum of ±2^j u^i, for every j < 64 and
//! i < 4. The four terms of one j make a table's entry, and a base has a table for every sixteenth j: 63 additions and
//! 15 doublings a product. The doublings that make the tables are those of the subgroup test.
//!
//! Whether an addition meets equal or opposite points depends on the scalar alone, as all bases have order r. It
//! takes a relation between the u^i with a coefficient near u, which partial sums reach only when over 200 random
//! bits have gone into them.

use subtle::Choice;
use zeroize::Zeroizing;

use super::field::Field;
use super::lanes::Lanes;
use super::point::{Affine, Coordinate};
use super::scalar::Fr;
use super::secret::{bit, divide};
use crate::backend::Scalar;

const U: u64 = 0xd201_0000_0001_0000;
const POWERS: usize = 4;
const TABLES: usize = 4;
/// Places of a digit between two tables.
const GAP: u32 = u64::BITS / TABLES as u32;
/// The sign of the last power is applied after the look-up.
const ENTRIES: usize = 1 << (POWERS - 1);

/// Bit j of word i is set if 2^j u^i is added, and clear if it is subtracted.
pub struct Digits(Zeroizing<[u64; POWERS]>);

impl Digits {
    /// The words are the digits in base u of (scalar + all) / 2, where `all` is the sum of every term.
    pub fn new(scalar: Fr) -> Digits {
        let all = (0..POWERS).fold(Fr::of(0), |sum, _| sum * Fr::unsigned(U) + Fr::unsigned(u64::MAX));
        let bytes = (scalar + all).half().canonical();
        let mut limbs =
            Zeroizing::new(std::array::from_fn::<_, 4, _>(|i| u64::from_le_bytes(bytes.b.as_chunks().0[i])));
        Digits(Zeroizing::new(std::array::from_fn(|_| divide(&mut *limbs, U))))
    }

    /// The entry for one place, and whether to negate it.
    fn at(&self, place: u32) -> (u64, Choice) {
        let last = self.0[POWERS - 1];
        let index = (0..POWERS - 1).map(|i| (!(self.0[i] ^ last) >> place & 1) << i).sum();
        (index, !bit(last, place))
    }
}

/// Multiplies a point of the group by u^`POWER`, at the cost of two products. It is -φ in G1 and -ψ in G2.
pub struct Endomorphism<F>(Affine<F>);

impl<F: Coordinate> Endomorphism<F> {
    /// Each coordinate's Frobenius is scaled by a constant, which the generator's image gives.
    pub fn new() -> Self {
        let factor = (0..F::POWER).fold(Fr::of(1), |power, _| power * Fr::unsigned(U));
        let (from, to) = (F::generator(), F::times_generator(&factor));
        Endomorphism(Affine { x: to.x * from.x.frobenius().inverse(), y: to.y * from.y.frobenius().inverse() })
    }

    fn apply(&self, points: &[Affine<F>]) -> Vec<Affine<F>> {
        points.iter().map(|p| Affine { x: p.x.frobenius() * self.0.x, y: p.y.frobenius() * self.0.y }).collect()
    }
}

/// The first table of every base, then the second of every base, and so on.
pub struct Comb<F>(Vec<[Affine<F>; ENTRIES]>);

impl<F: Coordinate> Comb<F> {
    /// `None` if one of these points of the curve is outside the group. The test is Scott's (ePrint 2021/1130): the
    /// endomorphism acts as its scalar on the group alone. Only a point outside can make an addition fail.
    pub fn new(bases: &[Affine<F>], endomorphism: &Endomorphism<F>) -> Option<Self> {
        let mut lanes = Lanes::new(TABLES * bases.len());
        let (mut powers, mut multiples) = (Vec::new(), bases.to_vec());
        for _ in 0..F::POWER {
            let (teeth, product) = teeth_and_product(multiples, &mut lanes);
            powers.push(teeth);
            multiples = product;
        }
        if !lanes.is_sound() || multiples != endomorphism.apply(bases) {
            return None;
        }
        for i in F::POWER..POWERS {
            powers.push(endomorphism.apply(&powers[i - F::POWER]));
        }

        let mut entries = powers.split_off(POWERS - 1);
        for power in powers {
            let opposite = Vec::from_iter(power.iter().map(|point| point.negate_if(1.into())));
            let half = entries.len();
            entries.extend_from_within(..);
            for (index, entry) in entries.iter_mut().enumerate() {
                lanes.add(entry, if index < half { &opposite } else { &power });
            }
        }
        Some(Comb((0..TABLES * bases.len()).map(|i| std::array::from_fn(|index| entries[index][i])).collect()))
    }

    /// Every base times the first scalar, and then every base times the second.
    pub fn times(&self, scalars: &[Digits; 2], lanes: &mut Lanes<F>) -> Vec<Affine<F>> {
        let count = self.0.len() / TABLES;
        let (mut sums, mut terms) = (Vec::new(), Zeroizing::new(Vec::with_capacity(2 * count)));
        for place in (0..GAP).rev() {
            for (tables, first) in self.0.chunks(count).zip((0..).step_by(GAP as usize)) {
                terms.clear();
                for (index, negative) in scalars.iter().map(|digits| digits.at(first + place)) {
                    terms.extend(tables.iter().map(|table| Affine::look_up(table, index).negate_if(negative)));
                }
                if sums.is_empty() { sums = terms.to_vec() } else { lanes.add(&mut sums, &terms) }
            }
            if place > 0 {
                lanes.double(&mut sums);
            }
        }
        sums
    }
}

/// The points times 2^(k `GAP`) for each table k in turn, and the points times u.
fn teeth_and_product<F: Field>(mut points: Vec<Affine<F>>, lanes: &mut Lanes<F>) -> (Vec<Affine<F>>, Vec<Affine<F>>) {
    let (mut teeth, mut product) = (Vec::new(), Vec::new());
    for place in 0..u64::BITS {
        if place > 0 {
            lanes.double(&mut points);
        }
        if place % GAP == 0 {
            teeth.extend(&points);
        }
        if place == U.trailing_zeros() {
            product = points.clone();
        } else if U >> place & 1 == 1 {
            lanes.add(&mut product, &points);
        }
    }
    (teeth, product)
}
