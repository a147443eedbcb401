//! The groups in which weights are applied: a coordinate's two points in G1 or in G2, and Miller loops' values.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use rug::Integer as Big;

use super::library::{Field, Fp, Fp12, Library, Point, ZERO};

/// Written additively.
pub trait Group {
    type Element: Copy + Select;

    fn identity(&self) -> Self::Element;

    fn negate(&self, element: &Self::Element) -> Self::Element;

    /// Adds each term to its sum.
    fn add(&self, sums: &mut [Self::Element], terms: &[Self::Element]);
}

/// `base` times each factor, for making inputs.
pub fn multiples<G: Group>(group: &G, mut base: G::Element, factors: &[Big]) -> Vec<G::Element> {
    let (identity, magnitudes) = (group.identity(), Vec::from_iter(factors.iter().map(|factor| factor.clone().abs())));
    let mut sums = vec![identity; factors.len()];
    for bit in 0..magnitudes.iter().map(Big::significant_bits).max().unwrap_or(0) {
        let terms = magnitudes.iter().map(|magnitude| if magnitude.get_bit(bit) { base } else { identity });
        group.add(&mut sums, &Vec::from_iter(terms));
        let again = [base];
        group.add(std::slice::from_mut(&mut base), &again);
    }
    sums.iter().zip(factors).map(|(sum, factor)| if *factor < 0 { group.negate(sum) } else { *sum }).collect()
}

pub trait Select {
    /// `mask` is all ones or all zeros.
    fn assign_if(&mut self, other: &Self, mask: u64);
}

impl Select for u64 {
    fn assign_if(&mut self, other: &u64, mask: u64) {
        *self ^= (*self ^ other) & mask;
    }
}

impl<T: Select, const N: usize> Select for [T; N] {
    fn assign_if(&mut self, other: &Self, mask: u64) {
        self.iter_mut().zip(other).for_each(|(own, other)| own.assign_if(other, mask));
    }
}

/// G1 or G2, in affine coordinates. A batch of additions shares one inversion, so each costs six products.
pub struct Points<'a, const N: usize> {
    library: &'a dyn Library,
    field: &'a Field<N>,
    /// The b of y^2 = x^3 + b.
    constant: [Fp; N],
    pub generator: Point<N>,
    /// For each addition of a batch: its slope's numerator and denominator, and the denominators' product so far.
    fractions: RefCell<Vec<[[Fp; N]; 3]>>,
}

impl<'a, const N: usize> Points<'a, N> {
    pub fn new(library: &'a dyn Library, field: &'a Field<N>, generator: &[u8]) -> Self {
        let generator = coordinates(library, generator);
        Points { library, field, constant: constant(field, &generator), generator, fractions: RefCell::default() }
    }

    /// Checks that the point is on the curve. The subgroup's test is left out, in the baseline's favour.
    pub fn decode(&self, bytes: &[u8]) -> Result<Point<N>> {
        let point = coordinates(self.library, bytes);
        let is_on_curve =
            self.is_infinity(&point) || self.field.are_equal(&constant(self.field, &point), &self.constant);
        ensure!(is_on_curve, "a point is not on the curve");
        Ok(point)
    }

    pub fn encode(&self, point: &Point<N>) -> Vec<u8> {
        point.as_flattened().iter().flat_map(|coefficient| self.library.encode(coefficient)).collect()
    }

    /// The curves have odd order, so no other point has y = 0.
    pub fn is_infinity(&self, [_, y]: &Point<N>) -> bool {
        self.field.is_zero(y)
    }

    /// Writes the slope through two points as a fraction, and says whether there is one. If not, `sum` gets its result.
    fn slope(&self, sum: &mut Point<N>, term: &Point<N>, [rise, run, _]: &mut [[Fp; N]; 3]) -> bool {
        let (field, [x, y]) = (self.field, &*sum);
        field.subtract_into(rise, &term[1], y);
        field.subtract_into(run, &term[0], x);
        if self.is_infinity(sum) {
            *sum = *term;
        } else if self.is_infinity(term) {
            return false;
        } else if !field.is_zero(run) {
            return true;
        } else if field.is_zero(rise) {
            let square = field.square(x);
            (*rise, *run) = (field.add(&field.add(&square, &square), &square), field.add(y, y));
            return true;
        } else {
            *sum = [[ZERO; N]; 2];
        }
        false
    }
}

fn coordinates<const N: usize>(library: &dyn Library, bytes: &[u8]) -> Point<N> {
    let size = bytes.len() / (2 * N);
    [0, N].map(|first| std::array::from_fn(|i| library.decode(&bytes[(first + i) * size..][..size])))
}

fn constant<const N: usize>(field: &Field<N>, [x, y]: &Point<N>) -> [Fp; N] {
    field.subtract(&field.square(y), &field.multiply(&field.square(x), x))
}

impl<const N: usize> Group for Points<'_, N> {
    type Element = [Point<N>; 2];

    fn identity(&self) -> Self::Element {
        [[[ZERO; N]; 2]; 2]
    }

    fn negate(&self, pair: &Self::Element) -> Self::Element {
        pair.map(|[x, y]| [x, self.field.negate(&y)])
    }

    /// It branches only on infinity and on equal or opposite points.
    fn add(&self, sums: &mut [Self::Element], terms: &[Self::Element]) {
        let (field, mut fractions) = (self.field, self.fractions.borrow_mut());
        let (room, mut pending) = (fractions.len().max(2 * sums.len() + 1), Vec::with_capacity(2 * sums.len()));
        fractions.resize(room, [[ZERO; N]; 3]);
        // Montgomery's trick. Any start but zero serves.
        fractions[0][2] = self.constant;
        for (sum, term) in sums.as_flattened_mut().iter_mut().zip(terms.as_flattened()) {
            let [[.., earlier], own, ..] = &mut fractions[pending.len()..] else { unreachable!("there is room") };
            if self.slope(sum, term, own) {
                let [rise, run, product] = own;
                field.multiply_by(rise, earlier);
                field.multiply_into(product, run, earlier);
                pending.push((sum, &term[0]));
            }
        }
        let (mut inverse, [mut first, mut second]) = (field.invert(&fractions[pending.len()][2]), [[ZERO; N]; 2]);
        for (([x, y], other_x), [slope, run, _]) in pending.into_iter().zip(&mut fractions[1..]).rev() {
            field.multiply_by(slope, &inverse);
            field.multiply_by(&mut inverse, run);
            let [old_x, old_y] = [*x, *y];
            field.square_into(&mut first, slope);
            field.subtract_into(&mut second, &first, other_x);
            field.subtract_into(x, &second, &old_x);
            field.subtract_into(&mut first, &old_x, x);
            field.multiply_by(&mut first, slope);
            field.subtract_into(y, &first, &old_y);
        }
    }
}

/// GT, or Miller loops' values up to what the final exponentiation removes.
#[derive(Clone, Copy)]
pub struct Target<'a>(pub &'a dyn Library);

impl Group for Target<'_> {
    type Element = Fp12;

    fn identity(&self) -> Fp12 {
        std::array::from_fn(|i| if i == 0 { self.0.integer(1) } else { ZERO })
    }

    fn negate(&self, f: &Fp12) -> Fp12 {
        std::array::from_fn(|i| if i < 6 { f[i] } else { self.0.fp().negate(&[f[i]])[0] })
    }

    fn add(&self, sums: &mut [Fp12], terms: &[Fp12]) {
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = self.0.multiply(sum, term));
    }
}
