//! Fp6 = Fp2[v]/(v^3 - xi) and Fp12 = Fp2[w]/(w^6 - xi), as arrays of coefficients, with v = w^2.

use std::array::from_fn;
use std::ops::Add;

use scotopic_compiler::Fp;

use crate::fp2::{Fp2, Tower};

pub type Fp6<'b> = [Fp2<'b>; 3];
pub type Fp12<'b> = [Fp2<'b>; 6];

/// The coefficient of degree `k` of the polynomial `a`, times a term of this degree.
fn shifted<'b, const N: usize>(a: [Fp2<'b>; N], term: Fp2<'b>, degree: usize, k: usize) -> Fp2<'b> {
    if degree <= k { a[k - degree] * term } else { a[N + k - degree] * term.times_xi() }
}

/// `a` times a polynomial given by its degrees and coefficients.
pub fn sparse_product<'b, const N: usize>(a: [Fp2<'b>; N], terms: &[(usize, Fp2<'b>)]) -> [Fp2<'b>; N] {
    from_fn(|k| terms.iter().map(|&(degree, term)| shifted(a, term, degree, k)).reduce(Add::add).expect("a term"))
}

pub fn fp6_product<'b>(a: Fp6<'b>, b: Fp6<'b>) -> Fp6<'b> {
    sparse_product(a, &[(0, b[0]), (1, b[1]), (2, b[2])])
}

/// Takes each cross product once.
pub fn square<const N: usize>(a: [Fp2; N]) -> [Fp2; N] {
    from_fn(|k| {
        let pairs = (0..N).map(|degree| (degree, (N + k - degree) % N)).filter(|(degree, other)| degree >= other);
        let products =
            pairs.map(|(degree, other)| shifted(a, a[degree], degree, k) * if degree == other { 1 } else { 2 });
        products.reduce(Add::add).expect("a term")
    })
}

pub fn times_v([a, b, c]: Fp6) -> Fp6 {
    [c.times_xi(), a, b]
}

/// The parts of even + odd w.
pub fn halves(f: Fp12) -> [Fp6; 2] {
    from_fn(|parity| from_fn(|i| f[2 * i + parity]))
}

pub fn from_halves(halves: [Fp6; 2]) -> Fp12 {
    from_fn(|degree| halves[degree % 2][degree / 2])
}

/// One level of Karatsuba. Its additions fit in the slots that its reductions take.
pub fn product<'b>(f: Fp12<'b>, g: Fp12<'b>) -> Fp12<'b> {
    let ([a, b], [c, d]) = (halves(f), halves(g));
    let sum = |x: Fp6<'b>, y: Fp6<'b>| -> Fp6<'b> { from_fn(|i| (x[i] + y[i]).reduce()) };
    let (ab, cd) = (sum(a, b), sum(c, d));
    let [ac, bd] = [fp6_product(a, c), fp6_product(b, d)].map(|product| product.map(Fp2::reduce));
    let (both, even, cross) = (sum(ac, bd), sum(ac, times_v(bd)), fp6_product(ab, cd));
    from_halves([even, from_fn(|i| cross[i] - both[i])])
}

/// f^(p^6).
pub fn conjugate(f: Fp12) -> Fp12 {
    from_fn(|degree| if degree % 2 == 0 { f[degree] } else { -f[degree] })
}

/// f^(p^power).
pub fn frobenius<'b>(tower: Tower<'b>, f: Fp12<'b>, power: u32) -> Fp12<'b> {
    from_fn(|degree| if power % 2 == 1 { f[degree].conjugate() } else { f[degree] } * tower.frobenius(power, degree))
}

/// Granger and Scott's square of f/d in the cyclotomic subgroup, times d^2, with f = A + B w + C w^2 over
/// Fp4 = Fp2[s]/(s^2 - xi), s = w^3. `order` lists the parts in the order to compute them.
pub fn cyclotomic_square<'b>(f: Fp12<'b>, d: Fp<'b>, order: [usize; 3]) -> Fp12<'b> {
    let mut result = f;
    for part in order {
        // A feeds A, while B and C feed each other.
        let (a, b) = (f[(3 - part) % 3], f[(3 - part) % 3 + 3]);
        let (low, high) = (a * a + (b * b).times_xi(), a * b * 2);
        let (low, high, sign) = if part == 1 { (high.times_xi(), low, 2) } else { (low, high, -2) };
        result[part] = (low * 3 + f[part] * d * sign).reduce();
        result[part + 3] = (high * 3 - f[part + 3] * d * sign).reduce();
    }
    result
}

/// The adjugate of `a`, and their product, which lies in Fp2.
pub fn fp6_adjugate([a, b, c]: Fp6) -> (Fp6, Fp2) {
    let adjugate = [a * a - b * c.times_xi(), c * c.times_xi() - a * b, b * b - a * c].map(Fp2::reduce);
    (adjugate, fp6_product(adjugate, [a, b, c])[0].reduce())
}
