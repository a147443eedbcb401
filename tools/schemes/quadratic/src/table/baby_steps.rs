//! The fingerprints of g^0, g^1, g^2, ... at six Fp products each, where g = e(g1, g2).
//!
//! The constant coefficient c(j) of g^j is linear in g^j, so it obeys the recurrence of g's
//! characteristic polynomial over Fp. That has degree 12, and it reads the same in both directions
//! because 1/g is a conjugate of g. Folding it in half gives
//!
//! ```text
//! c(j + 12) = -c(j) - a(6) c(j + 6) - sum over k in 1..6 of a(k) (c(j + k) + c(j + 12 - k))
//! ```

use std::{array, iter};

use ark_ec::AffineRepr;
use ark_ff::Field;

use crate::ark::{Engine, fingerprint};

const DEGREE: usize = 12;

pub(super) struct BabySteps<F: Field> {
    base: F,
    /// -a(1) to -a(6).
    factors: [F::BasePrimeField; DEGREE / 2],
}

pub(super) fn of<E: Engine>() -> BabySteps<E::TargetField> {
    BabySteps::new(E::exact(E::pairing(E::G1Affine::generator(), E::G2Affine::generator())).0)
}

impl<F: Field> BabySteps<F> {
    fn new(base: F) -> Self {
        // The product of X - g^(p^i), highest power first.
        let mut polynomial = [F::ZERO; DEGREE + 1];
        polynomial[0] = F::ONE;
        for root in (0..DEGREE).map(|power| base.frobenius_map(power)) {
            for k in (1..=DEGREE).rev() {
                polynomial[k] -= polynomial[k - 1] * root;
            }
        }
        BabySteps { base, factors: array::from_fn(|k| -constant(&polynomial[k + 1])) }
    }

    /// Fills `out` with the fingerprints of g^first onwards.
    pub fn fill(&self, first: u64, out: &mut [u64]) {
        let powers = iter::successors(Some(self.base.pow([first])), |&power| Some(power * self.base));
        let mut c = Vec::with_capacity(out.len());
        c.extend(powers.take(DEGREE).map(|power| constant(&power)));
        for j in 0..out.len().saturating_sub(DEGREE) {
            let window = &c[j..j + DEGREE];
            let fold = |k: usize| if k < DEGREE / 2 { window[k] + window[DEGREE - k] } else { window[k] };
            c.push(Field::sum_of_products(&self.factors, &array::from_fn(|k| fold(k + 1))) - window[0]);
        }
        out.iter_mut().zip(&c).for_each(|(out, c)| *out = fingerprint(c));
    }
}

fn constant<F: Field>(element: &F) -> F::BasePrimeField {
    element.to_base_prime_field_elements().next().unwrap_or_default()
}

#[test]
fn the_recurrence_agrees_with_exponentiation() {
    fn check<E: Engine>() {
        let steps = of::<E>();
        for (first, count) in [(0, 1), (0, 12), (1, 13), ((1 << 27) - 300, 300)] {
            let mut found = vec![0; count];
            steps.fill(first, &mut found);
            let expected: Vec<_> = (first..).take(count).map(|j| fingerprint(&steps.base.pow([j]))).collect();
            assert_eq!(found, expected, "{} from {first}", E::NAME);
        }
    }
    for curve in crate::Curve::all() {
        crate::ark::with_engine!(curve, E => check::<E>());
    }
}
