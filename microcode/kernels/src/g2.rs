//! G2: the twist y^2 = x^3 + b/xi in projective coordinates, and the lines of a Miller loop.
//!
//! A line (l0, l1, l3) has the value l0 Y + l1 X w + l3 Z w^3 at a projective point of G1. Factors
//! in a proper subfield do not survive the final exponentiation, so each line is scaled freely.

use num_bigint::BigInt;
use num_integer::Integer;
use scotopic_compiler::Fp;
use scotopic_curves::Curve;

use crate::fp2::{Fp2, Tower};

pub type Affine<'b> = [Fp2<'b>; 2];
pub type Projective<'b> = [Fp2<'b>; 3];
pub type Line<'b> = [Fp2<'b>; 3];

/// 2T, and the tangent at T.
pub fn double<'b>(tower: Tower<'b>, [x, y, z]: Projective<'b>) -> (Projective<'b>, Line<'b>) {
    let e = (tower.constant(&tower.curve.twist_b().map(|part| part * 3u8 % &tower.curve.p)) * (z * z)).reduce();
    let [b, xy, yz, xx] = [y * y, x * y, y * z, x * x].map(Fp2::reduce);
    let l = (b - e).reduce();
    let g = (l - e * 2).reduce();
    ([xy * g * 2, b * b * 4 - l * l * 3, b * yz * 8], [yz * 2, xx * -3, l])
}

/// T + Q, and the line through them. Z becomes zero if they are equal or opposite, and stays so.
pub fn add<'b>([x, y, z]: Projective<'b>, [qx, qy]: Affine<'b>) -> (Projective<'b>, Line<'b>) {
    let [lambda, theta] = [x - qx * z, y - qy * z].map(Fp2::reduce);
    let [d, c] = [lambda * lambda, theta * theta].map(Fp2::reduce);
    let [e, g] = [lambda * d, x * d].map(Fp2::reduce);
    let h = (z * c + e - g * 2).reduce();
    ([lambda * h, theta * (g - h) - e * y, z * e], [lambda, -theta, theta * qx - lambda * qy])
}

pub fn evaluate<'b>([l0, l1, l3]: Line<'b>, [x, y, z]: [Fp<'b>; 3]) -> Line<'b> {
    [l0 * y, l1 * x, l3 * z]
}

/// The Frobenius map, carried to the twist.
pub fn psi<'b>(tower: Tower<'b>, [x, y]: Affine<'b>) -> Affine<'b> {
    [x.conjugate() * tower.frobenius(1, 2), y.conjugate() * tower.frobenius(1, 3)]
}

/// The words of [`scotopic_check::words::G2_VERDICT`], for a loop over Q that should have ended at `expected`.
pub fn verdict<'b>(tower: Tower<'b>, q: Affine<'b>, [x, y, z]: Projective<'b>, expected: Affine<'b>) -> [Fp<'b>; 3] {
    let off_curve = q[1] * q[1] - q[0] * q[0] * q[0] - tower.constant(&tower.curve.twist_b());
    let [dx, dy] = [x - expected[0] * z, y - expected[1] * z].map(|difference| difference.reduce().norm());
    [off_curve.reduce().norm(), tower.fp2(dx, dy).reduce().norm(), z.norm()]
}

/// Whether (6t + 2) + psi - psi^2 + psi^3, which vanishes on G2, vanishes on no other point of the
/// twist. That holds if the map's degree is prime to the cofactor.
pub fn subgroup_test_is_sound(curve: &Curve) -> bool {
    let p = BigInt::from(curve.p.clone());
    let trace: BigInt = &p + 1 - BigInt::from(curve.r.clone());
    // By psi^2 = trace psi - p, the map is a + b psi.
    let a: BigInt = BigInt::from(curve.t) * 6 + 2 + &p - &trace * &p;
    let b: BigInt = 1 - &trace + &trace * &trace - &p;
    let degree = &a * &a + &a * &b * trace + &b * &b * p;
    degree.magnitude().gcd(&curve.twist_cofactor()) == 1u8.into()
}
