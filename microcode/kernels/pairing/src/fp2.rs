//! Fp2 = Fp[u]/(u^2 - beta). Products are schoolbook: sums are nearly free, and reductions are not.

use std::ops::{Add, Mul, Neg, Sub};

use scotopic_compiler::{Block, Fp};
use scotopic_curves::Curve;
use scotopic_isa::Operand;

/// A block, with the curve that its tower belongs to.
#[derive(Clone, Copy)]
pub struct Tower<'b> {
    pub block: &'b Block<'b>,
    pub curve: &'b Curve,
}

impl<'b> Tower<'b> {
    pub fn fp2(self, re: Fp<'b>, im: Fp<'b>) -> Fp2<'b> {
        Fp2 { re, im, curve: self.curve }
    }

    pub fn load<const N: usize>(self, first: Operand) -> [Fp2<'b>; N] {
        std::array::from_fn(|i| self.fp2(self.block.load(first + 2 * i), self.block.load(first + (2 * i + 1))))
    }

    pub fn store<const N: usize>(self, first: Operand, elements: [Fp2<'b>; N]) {
        self.block.store_all(first, elements.into_iter().flat_map(|element| [element.re, element.im]));
    }

    pub fn constant(self, [re, im]: &scotopic_curves::Fp2) -> Fp2<'b> {
        self.fp2(self.block.constant(re), self.block.constant(im))
    }

    pub fn integer(self, value: i64) -> Fp2<'b> {
        self.fp2(self.block.integer(value), self.block.integer(0))
    }

    /// The factor by which the map x -> x^(p^power) multiplies w^degree.
    pub fn frobenius(self, power: u32, degree: usize) -> Fp2<'b> {
        self.constant(&self.curve.frobenius(power, degree as u32))
    }
}

#[derive(Clone, Copy)]
pub struct Fp2<'b> {
    pub re: Fp<'b>,
    pub im: Fp<'b>,
    curve: &'b Curve,
}

impl<'b> Fp2<'b> {
    pub fn map(self, function: impl Fn(Fp<'b>) -> Fp<'b>) -> Self {
        Fp2 { re: function(self.re), im: function(self.im), ..self }
    }

    pub fn reduce(self) -> Self {
        self.map(Fp::reduce)
    }

    pub fn conjugate(self) -> Self {
        Fp2 { im: -self.im, ..self }
    }

    /// Zero only for zero.
    pub fn norm(self) -> Fp<'b> {
        (self * self.conjugate()).re
    }

    pub fn times_xi(self) -> Self {
        let [re, im] = self.curve.xi.map(|part| self.re.block().integer(part));
        self * Fp2 { re, im, ..self }
    }
}

impl Add for Fp2<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Fp2 { re: self.re + other.re, im: self.im + other.im, ..self }
    }
}

impl Sub for Fp2<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Fp2 { re: self.re - other.re, im: self.im - other.im, ..self }
    }
}

impl Neg for Fp2<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}

impl Mul for Fp2<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let re = self.re * other.re + self.im * other.im * self.curve.beta;
        Fp2 { re, im: self.re * other.im + self.im * other.re, ..self }
    }
}

impl<'b> Mul<Fp<'b>> for Fp2<'b> {
    type Output = Self;

    fn mul(self, factor: Fp<'b>) -> Self {
        self.map(|part| part * factor)
    }
}

impl Mul<i64> for Fp2<'_> {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        self.map(|part| part * factor)
    }
}
