//! Affine additions and doublings of many points at once, which share one inversion by Montgomery's trick.

use zeroize::Zeroizing;

use super::field::Field;
use super::point::Affine;

/// The formulas fail for equal or opposite points, and no point may be infinity.
pub struct Lanes<F: Field> {
    denominators: Zeroizing<Vec<F>>,
    products: Zeroizing<Vec<F>>,
    sound: bool,
}

impl<F: Field> Lanes<F> {
    /// For at most `width` points at a time.
    pub fn new(width: usize) -> Self {
        let buffer = || Zeroizing::new(vec![F::default(); width]);
        Lanes { denominators: buffer(), products: buffer(), sound: true }
    }

    /// Whether every result so far was right: no denominator was zero.
    pub fn is_sound(&self) -> bool {
        self.sound
    }

    pub fn add(&mut self, sums: &mut [Affine<F>], terms: &[Affine<F>]) {
        assert_eq!(sums.len(), terms.len());
        let inverses = self.invert(sums.iter().zip(terms).map(|(p, q)| q.x - p.x));
        for ((p, q), &inverse) in sums.iter_mut().zip(terms).zip(inverses) {
            *p = third_point(p, q.x, (q.y - p.y) * inverse);
        }
    }

    pub fn double(&mut self, points: &mut [Affine<F>]) {
        let inverses = self.invert(points.iter().map(|p| p.y + p.y));
        for (p, &inverse) in points.iter_mut().zip(inverses) {
            *p = third_point(p, p.x, p.x.square().triple() * inverse);
        }
    }

    fn invert(&mut self, values: impl ExactSizeIterator<Item = F>) -> &[F] {
        let (count, products) = (values.len(), &mut self.products[..]);
        let denominators = &mut self.denominators[..count];
        for (i, value) in values.enumerate() {
            denominators[i] = value;
            products[i] = if i == 0 { value } else { products[i - 1] * value };
        }
        let mut inverse = products[count - 1].inverse();
        self.sound &= !bool::from(inverse.is_zero());
        for i in (1..count).rev() {
            products[i] = inverse * products[i - 1];
            inverse = inverse * denominators[i];
        }
        products[0] = inverse;
        &products[..count]
    }
}

/// The sum of `p` and the point at `x` on the line through it with this slope.
#[inline]
fn third_point<F: Field>(p: &Affine<F>, x: F, slope: F) -> Affine<F> {
    let x = slope.square() - p.x - x;
    Affine { x, y: slope * (p.x - x) - p.y }
}
