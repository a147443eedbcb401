//! A curve in a library.

use scotopic_schemes::ark::ec::{self, AffineRepr};
use scotopic_schemes::ark::{Bls12381, Point as _};

use super::group::{Group, Points, Target};
use super::library::{Fp12, Library, Point};

pub struct Pairing<'a> {
    pub library: &'a dyn Library,
    pub name: &'static str,
    pub g1: Points<'a, 1>,
    pub g2: Points<'a, 2>,
}

impl<'a> Pairing<'a> {
    /// `library` must be set to the curve that has these generators of G1 and G2.
    pub fn new(library: &'a dyn Library, name: &'static str, [g1, g2]: [Vec<u8>; 2]) -> Self {
        let (g1, g2) = (Points::new(library, library.fp(), &g1), Points::new(library, library.fp2(), &g2));
        Pairing { library, name, g1, g2 }
    }

    pub fn bls12_381(library: &'a dyn Library) -> Self {
        let g1 = <Bls12381 as ec::pairing::Pairing>::G1Affine::generator();
        let g2 = <Bls12381 as ec::pairing::Pairing>::G2Affine::generator();
        Pairing::new(library, "bls12-381", [g1.encode(), g2.encode()])
    }

    /// The product over any pairs.
    pub fn miller_loop(&self, p: &[Point<1>], q: &[Point<2>]) -> Fp12 {
        let finite = p.iter().zip(q).filter(|(p, q)| !self.g1.is_infinity(p) && !self.g2.is_infinity(q));
        let (p, q): (Vec<Point<1>>, Vec<Point<2>>) = finite.unzip();
        if p.is_empty() { Target(self.library).identity() } else { self.library.miller_loop(&p, &q) }
    }

    pub fn of(&self, p: Point<1>, q: Point<2>) -> Fp12 {
        self.library.final_exponentiation(&self.miller_loop(&[p], &[q]))
    }

    /// The library's e(g1, g2).
    pub fn generator(&self) -> Fp12 {
        self.of(self.g1.generator, self.g2.generator)
    }

    /// As the appliance writes an element: by rising powers of w.
    pub fn encode(&self, element: &Fp12) -> Vec<u8> {
        let coefficients = [0, 3, 1, 4, 2, 5].into_iter().flat_map(|power| &element[2 * power..][..2]);
        coefficients.flat_map(|coefficient| self.library.encode(coefficient)).collect()
    }
}
