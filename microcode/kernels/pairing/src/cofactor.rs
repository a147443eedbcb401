//! Clearing the twist's cofactor, and undoing the constant c by which that multiplies G2.
//!
//! The maps are polynomials in psi and t: Budroni and Pintore's for BLS12, and that of Fuentes-Castañeda, Knapp and
//! Rodríguez-Henríquez for BN.

use num_bigint::{BigInt, Sign};
use scotopic_check::{Kernel, words};
use scotopic_compiler::{Assembler, Calls, Label};
use scotopic_curves::{Curve, Family, signed_digits};

use crate::arguments::{IN_PLACE, UNUSED, X, Y, Z, strides};
use crate::fp2::Tower;
use crate::g2::{self, Projective};
use crate::{fp12, gt};

const PAIR: usize = 2 * words::PROJECTIVE_G2;

/// What psi multiplies G2 by, and the Frobenius map raises GT to.
fn eigenvalue(curve: &Curve) -> BigInt {
    curve.trace() - 1
}

fn scale(curve: &Curve) -> BigInt {
    let (t, psi) = (&curve.t, eigenvalue(curve));
    match curve.family {
        Family::Bn => t + &psi * (t * 3 + &psi * (t + &psi)),
        Family::Bls12 => t * (t - 1) - 1 + &psi * (t - 1 + &psi * 2),
    }
}

pub fn clear(assembler: &mut Assembler, curve: &Curve, [add, subtract]: [Label; 2]) {
    let [a, b, c] = assembler.statics([PAIR; 3]);
    let mut map = |name, body: &dyn for<'b> Fn(Tower<'b>, Projective<'b>) -> Projective<'b>| {
        assembler.aliased_block(name, IN_PLACE, |block| {
            let tower = Tower { block, curve };
            let images = [0, words::PROJECTIVE_G2].map(|offset| (offset, body(tower, tower.load(X + offset))));
            images.into_iter().for_each(|(offset, image)| tower.store(Z + offset, image));
        })
    };
    let digits = signed_digits(&curve.t);
    let start = map("g2_sign_of_t", &|_, [x, y, z]| [x, y * i64::from(digits[0]), z]);
    let double = map("g2_double", &|tower, point| g2::double(tower, point).0);
    let psi = map("g2_psi", &|tower, [x, y, z]| {
        let [x, y] = g2::psi(tower, [x, y]);
        [x, y, z.conjugate()]
    });
    let norms = assembler.block("g2_norms", IN_PLACE, |block| {
        let z = |offset| Tower { block, curve }.load::<3>(X + offset)[2];
        block.store_all(Z, [0, words::PROJECTIVE_G2].map(|offset| z(offset).norm()));
    });
    let times_t = assembler.routine("g2_times_t", IN_PLACE, |calls| {
        calls.call(start, [X, UNUSED, Z]);
        for run in digits[1..].split_inclusive(|&digit| digit != 0) {
            calls.repeat(run.len(), double, [Z, UNUSED, Z]);
            let last = run[run.len() - 1];
            calls.repeat(last.unsigned_abs().into(), if last > 0 { add } else { subtract }, [Z, X, Z]);
        }
    });
    assembler.routine(Kernel::ClearCofactor.name(), strides(Kernel::ClearCofactor), |calls| {
        let apply = |calls: &mut Calls, map, from, to| calls.call(map, [from, UNUSED, to]);
        apply(calls, times_t, X, a);
        // The result is first + psi(second + psi(c)).
        let (first, second) = match curve.family {
            Family::Bn => {
                apply(calls, double, a, b);
                calls.call(add, [b, a, b]);
                apply(calls, psi, X, c);
                calls.call(add, [c, a, c]);
                (a, b)
            }
            Family::Bls12 => {
                calls.call(subtract, [a, X, a]);
                apply(calls, times_t, a, b);
                calls.call(subtract, [b, X, b]);
                apply(calls, double, X, c);
                (b, a)
            }
        };
        for (term, sum) in [(second, c), (first, X)] {
            apply(calls, psi, c, c);
            calls.call(add, [c, term, sum]);
        }
        calls.call(norms, [X, UNUSED, Z]);
    });
}

/// The exponent has four digits to the base |eigenvalue|, which share their squarings. x gets the product of each
/// subset of their bases.
pub fn unscale(assembler: &mut Assembler, curve: &Curve, gt: &gt::Blocks) {
    let (order, (sign, base)) = (BigInt::from(curve.r.clone()), eigenvalue(curve).into_parts());
    let exponent = scale(curve).modinv(&order).expect("the map is not zero on G2").into_parts().1;
    let digits = [0, 1, 2, 3].map(|place| &exponent / base.pow(place) % &base);

    let [square] = assembler.statics([words::FP12]);
    let next_base = assembler.block("next_digits_base", IN_PLACE, |block| {
        let tower = Tower { block, curve };
        let image = fp12::frobenius(tower, tower.load(X), 1);
        tower.store(Z, if sign == Sign::Minus { fp12::conjugate(image) } else { image });
    });
    let step = assembler.routine("square_and_multiply", IN_PLACE, |calls| {
        calls.call(gt.square, [Z, UNUSED, square]);
        calls.call(gt.multiply, [square, Y, Z]);
    });
    assembler.routine(Kernel::Unscale.name(), strides(Kernel::Unscale), |calls| {
        let entry = |subset: usize| X + subset * words::FP12;
        calls.call(gt.one, [UNUSED, UNUSED, entry(0)]);
        calls.call(gt.copy, [Z, UNUSED, entry(1)]);
        for subset in 2..16usize {
            match 1 << subset.ilog2() {
                top if top == subset => calls.call(next_base, [entry(top / 2), UNUSED, entry(top)]),
                top => calls.call(gt.multiply, [entry(top), entry(subset - top), entry(subset)]),
            }
        }
        let subset = |bit| digits.iter().rev().fold(0, |subset, digit| 2 * subset + usize::from(digit.bit(bit)));
        calls.call(gt.copy, [entry(subset(base.bits() - 1)), UNUSED, Z]);
        (0..base.bits() - 1).rev().for_each(|bit| calls.call(step, [UNUSED, entry(subset(bit)), Z]));
    });
}
