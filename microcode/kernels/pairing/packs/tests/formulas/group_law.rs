//! The complete laws are the chord and the tangent, on any curve y^2 = x^3 + b.
//!
//! The variables are free and every coefficient is far below p, so these are identities over the integers, and so in Fp2.

use std::array::from_fn;

use num_bigint::BigUint;
use scotopic_compiler::Polynomial;

use crate::algebra::{Fp2, Point, chord, complete_double, complete_sum, cross, curve, tangent};

/// Two points and b.
fn variables() -> (Point, Point, Fp2) {
    let zero = Polynomial::zero(&((BigUint::from(1u8) << 127) - 1u8));
    let variable = |number| Fp2 { parts: [zero.variable(number), zero.clone()], beta: -1 };
    (from_fn(variable), from_fn(|i| variable(3 + i)), variable(6))
}

/// Whether it is zero once each x^3 is replaced by what the curve's equation gives.
fn vanishes(value: &Fp2) -> bool {
    let (first, second, b) = variables();
    let mut rest = value.parts[0].clone();
    for (x, point) in [(0, first), (3, second)] {
        let [equation, _] = curve(&point, &b).parts;
        let quotient = |(mut variables, coefficient): (Vec<usize>, BigUint)| {
            let at = variables.windows(3).position(|three| three == [x; 3])?;
            variables.drain(at..at + 3);
            Some((variables, coefficient))
        };
        while let Some(multiple) = Some(rest.with(rest.terms().filter_map(quotient))).filter(|own| !own.is_zero()) {
            rest = &rest + &(&multiple * &equation);
        }
    }
    rest.is_zero()
}

#[test]
fn the_complete_laws_are_the_chord_and_the_tangent() {
    let (first, second, b) = variables();
    assert!(cross(&complete_sum(&first, &second, &b), &chord(&first, &second)).iter().all(vanishes));
    assert!(cross(&complete_sum(&first, &first, &b), &tangent(&first)).iter().all(vanishes));
    assert!(cross(&complete_double(&first, &b), &tangent(&first)).iter().all(vanishes));
    assert!(!cross(&complete_sum(&first, &second, &-&b), &chord(&first, &second)).iter().all(vanishes));
}
