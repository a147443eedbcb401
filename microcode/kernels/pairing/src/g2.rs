//! G2: the twist in projective coordinates, and the lines of a Miller loop.
//!
//! A line (a, b, c) has the value a Y + b X w + c Z w^3 at a projective point of G1, or on an M-type
//! twist a Y w^3 + b X w^2 + c Z. Factors in a proper subfield do not survive the final
//! exponentiation, so each line is scaled freely.

use scotopic_compiler::Fp;
use scotopic_curves::{Curve, Twist};

use crate::fp2::{Fp2, Tower};

pub type Affine<'b> = [Fp2<'b>; 2];
pub type Projective<'b> = [Fp2<'b>; 3];
pub type Line<'b> = [Fp2<'b>; 3];

/// The powers of w that go with a line's coefficients.
pub fn degrees(curve: &Curve) -> [usize; 3] {
    match curve.twist {
        Twist::D => [0, 1, 3],
        Twist::M => [3, 2, 0],
    }
}

/// 2T, which is right for infinity too, and the tangent at T.
pub fn double<'b>(tower: Tower<'b>, [x, y, z]: Projective<'b>) -> (Projective<'b>, Line<'b>) {
    let e = (tower.constant(&b3(tower.curve)) * (z * z)).reduce();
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

/// Three times the twist's constant term.
pub fn b3(curve: &Curve) -> scotopic_curves::Fp2 {
    curve.twist_b().map(|part| part * 3u8 % &curve.p)
}

pub fn evaluate<'b>([l0, l1, l3]: Line<'b>, [x, y, z]: [Fp<'b>; 3]) -> Line<'b> {
    [l0 * y, l1 * x, l3 * z]
}

/// The Frobenius map, carried to the twist.
pub fn psi<'b>(tower: Tower<'b>, [x, y]: Affine<'b>) -> Affine<'b> {
    let [of_x, of_y] = tower.curve.psi().map(|factor| tower.constant(&factor));
    [x.conjugate() * of_x, y.conjugate() * of_y]
}

/// The words of [`scotopic_check::words::G2_VERDICT`], for a loop over Q that should have ended at `expected`.
pub fn verdict<'b>(tower: Tower<'b>, q: Affine<'b>, [x, y, z]: Projective<'b>, expected: Affine<'b>) -> [Fp<'b>; 3] {
    let off_curve = q[1] * q[1] - q[0] * q[0] * q[0] - tower.constant(&tower.curve.twist_b());
    let [dx, dy] = [x - expected[0] * z, y - expected[1] * z].map(|difference| difference.reduce().norm());
    [off_curve.reduce().norm(), tower.fp2(dx, dy).reduce().norm(), z.norm()]
}
