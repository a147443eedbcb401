//! The textbook's tower and group law, over polynomials. Nothing here comes from the kernels' sources.

use std::array::from_fn;
use std::ops::{Add, Mul, Neg, Sub};

use num_bigint::{BigInt, BigUint};
use scotopic_compiler::Polynomial;

/// re + im u, where u^2 = beta. An element of Fp has no imaginary part.
#[derive(Clone, Debug, PartialEq)]
pub struct Fp2 {
    pub parts: [Polynomial; 2],
    pub beta: i64,
}

pub type Fp12 = [Fp2; 6];
pub type Point = [Fp2; 3];

impl Fp2 {
    pub fn of(&self, re: Polynomial, im: Polynomial) -> Fp2 {
        Fp2 { parts: [re, im], beta: self.beta }
    }

    pub fn constant(&self, [re, im]: [impl Into<BigInt>; 2]) -> Fp2 {
        self.of(self.parts[0].constant(re), self.parts[0].constant(im))
    }

    pub fn conjugate(&self) -> Fp2 {
        self.of(self.parts[0].clone(), -&self.parts[1])
    }

    pub fn is_zero(&self) -> bool {
        self.parts.iter().all(Polynomial::is_zero)
    }

    pub fn power(&self, exponent: &BigUint) -> Fp2 {
        let step = |power: Fp2, bit| if exponent.bit(bit) { &power * &power * self } else { &power * &power };
        (0..exponent.bits()).rev().fold(self.constant([1, 0]), step)
    }

    fn sum(&self, other: &Fp2) -> Fp2 {
        self.of(&self.parts[0] + &other.parts[0], &self.parts[1] + &other.parts[1])
    }

    fn difference(&self, other: &Fp2) -> Fp2 {
        self.sum(&-other)
    }

    fn product(&self, other: &Fp2) -> Fp2 {
        let ([a, b], [c, d]) = (&self.parts, &other.parts);
        self.of(&(a * c) + &(&(b * d) * &a.constant(self.beta)), &(a * d) + &(b * c))
    }
}

/// Each operator takes values and references alike.
macro_rules! operators {
    ($($operator:ident $method:ident $body:ident),*) => {$(
        impl<T: std::borrow::Borrow<Fp2>> $operator<T> for &Fp2 {
            type Output = Fp2;

            fn $method(self, other: T) -> Fp2 {
                self.$body(other.borrow())
            }
        }

        impl<T: std::borrow::Borrow<Fp2>> $operator<T> for Fp2 {
            type Output = Fp2;

            fn $method(self, other: T) -> Fp2 {
                self.$body(other.borrow())
            }
        }
    )*};
}
operators!(Add add sum, Sub sub difference, Mul mul product);

impl Neg for &Fp2 {
    type Output = Fp2;

    fn neg(self) -> Fp2 {
        self.of(-&self.parts[0], -&self.parts[1])
    }
}

/// Modulo w^6 - xi.
pub fn product(f: &Fp12, g: &Fp12, xi: &Fp2) -> Fp12 {
    let term = |i: usize, k: usize| if i <= k { &f[i] * &g[k - i] } else { &f[i] * &g[6 + k - i] * xi };
    from_fn(|k| (1..6).fold(term(0, k), |sum, i| sum + term(i, k)))
}

/// The power p. It conjugates Fp2, and takes w to w times xi^((p - 1) / 6).
pub fn frobenius(f: &Fp12, xi: &Fp2, p: &BigUint) -> Fp12 {
    let step = xi.power(&((p - 1u8) / 6u8));
    from_fn(|k| f[k].conjugate() * step.power(&k.into()))
}

/// y^2 z - x^3 - b z^3.
pub fn curve([x, y, z]: &Point, b: &Fp2) -> Fp2 {
    y * y * z - x * x * x - b * z * z * z
}

/// The third point of the line through two, reflected: x = m^2 - x1 - x2 and y = m (x1 - x) - y1, for the slope
/// m = rise / run. The denominators are cleared.
fn reflected([x1, y1, z1]: &Point, [x2, _, z2]: &Point, rise: &Fp2, run: &Fp2) -> Point {
    let x = rise * rise * z1 * z2 - run * run * (x1 * z2 + x2 * z1);
    [&x * run, rise * (x1 * z2 * run * run - &x) - y1 * z2 * run * run * run, run * run * run * z1 * z2]
}

pub fn chord(first @ [x1, y1, z1]: &Point, second @ [x2, y2, z2]: &Point) -> Point {
    reflected(first, second, &(y2 * z1 - y1 * z2), &(x2 * z1 - x1 * z2))
}

pub fn tangent(point @ [x, y, z]: &Point) -> Point {
    reflected(point, point, &(x * x * x.constant([3, 0])), &(y * z + y * z))
}

/// The addition law of Bosma and Lenstra that Renes, Costello and Batina showed to have no exception in odd order.
pub fn complete_sum([x1, y1, z1]: &Point, [x2, y2, z2]: &Point, b: &Fp2) -> Point {
    let (xy, yz, xz, three) = (x1 * y2 + x2 * y1, y1 * z2 + y2 * z1, x1 * z2 + x2 * z1, b.constant([3, 0]));
    let (minus, plus) = (y1 * y2 - &three * b * z1 * z2, y1 * y2 + &three * b * z1 * z2);
    let (xx, b_xz) = (&three * x1 * x2, &three * b * xz);
    [&xy * &minus - &yz * &b_xz, &plus * &minus + &xx * &b_xz, yz * plus + xx * xy]
}

/// Their law for equal points.
pub fn complete_double([x, y, z]: &Point, b: &Fp2) -> Point {
    let (times, bzz) = (|factor: i64| b.constant([factor, 0]), b * z * z);
    let minus = y * y - times(9) * &bzz;
    [times(2) * x * y * &minus, minus * (y * y + times(3) * &bzz) + times(24) * bzz * y * y, times(8) * y * y * y * z]
}

/// All zero if the points are the same, and neither is (0, 0, 0).
pub fn cross(a: &Point, b: &Point) -> Point {
    assert!(!a[2].is_zero() && !b[2].is_zero());
    from_fn(|i| &a[(i + 1) % 3] * &b[(i + 2) % 3] - &a[(i + 2) % 3] * &b[(i + 1) % 3])
}
