//! Exact products over the integers, from their residues modulo as many primes as they need.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use scotopic_compute::{Cores, Error, Place};
use scotopic_isa::Width;
use scotopic_lattice_kernels::Kernel;
use scotopic_ntt::{Basis, Lane, Operand, Product, Rows, Step, Sweep, Tables, Transform};

use crate::natural::Natural;
use crate::parameters::Parameters;
use crate::prepared::Prepared;
use crate::ring::Ring;

pub struct Multiplier {
    pub ring: Ring,
    basis: &'static Basis,
    /// Of a coefficient of a sum of two products, beside its sign.
    pub bits: usize,
    finish: Kernel,
}

impl Multiplier {
    /// Its products are reduced modulo q.
    pub fn reducing(width: Width, parameters: &Parameters) -> Result<Multiplier, Error> {
        let mut multiplier = Multiplier::new(width, parameters, Kernel::Reduce)?;
        multiplier.ring.set_reciprocal(multiplier.ring.shape.layout().reciprocal);
        Ok(multiplier)
    }

    /// Its products are scaled by t / q and rounded. Then `addend` is added, and they are reduced modulo q.
    pub fn rounding(width: Width, parameters: &Parameters, addend: Natural) -> Result<Multiplier, Error> {
        let mut multiplier = Multiplier::new(width, parameters, Kernel::Round)?;
        let (ring, t) = (&mut multiplier.ring, Natural::from(parameters.plaintext_modulus()));
        let (layout, point) = (ring.shape.layout(), (ring.shape.lanes + ring.shape.words) * width.bits());
        ring.set_reciprocal(layout.short_reciprocal);
        ring.set(layout.ratio, &(t << point).divide_up(ring.q).0);
        // The offset q · 2^e scales to t · 2^e. A multiple of q takes its place.
        let scaled = t << ring.offset_exponent(multiplier.bits);
        ring.set(layout.correction, &((ring.q << ring.offset_exponent(scaled.bits())) - scaled + addend).0);
        Ok(multiplier)
    }

    fn new(width: Width, parameters: &Parameters, finish: Kernel) -> Result<Multiplier, Error> {
        let bits = 2 * (parameters.modulus_bits() - 1) + parameters.degree().ilog2() as usize + 1;
        let mut ring = Ring::new(width, parameters, bits)?;
        let (layout, basis) = (ring.shape.layout(), &Tables::of(width).bases[ring.shape.lanes - 1]);
        ring.set(layout.weights, basis.cofactors);
        ring.set(layout.product, basis.product);
        ring.set(layout.offset, &(ring.q << ring.offset_exponent(bits)).0);
        Ok(Multiplier { ring, basis, bits, finish })
    }

    /// From the factors a and b to a · b.
    pub fn product(&self, cores: &Cores) -> Result<Prepared, Error> {
        Prepared::new(cores, &self.ring, |transform, factors: [_; 2], to: [_; 1]| {
            self.multiply(transform, &factors, 0..1, &to, |factor| {
                vec![Step::Take(factor[0], 1), Step::Take(factor[1], 2), Step::Multiply { to: 0, a: 1, b: 2 }]
            })
        })
    }

    /// Stores the coefficients of (a0 + a1 s)(b0 + b1 s), as a polynomial in s.
    pub fn tensor(&self, transform: &mut Transform, factors: [Place; 4], to: [Place; 3]) -> Result<(), Error> {
        let [a0, a1, b0, b1] = [0, 1, 2, 3];
        self.multiply(transform, &factors, 3..6, &to, |factor| {
            let products = [
                Step::Multiply { to: 5, a: a1, b: b1 },
                Step::Multiply { to: 4, a: a0, b: b1 },
                Step::Accumulate { to: 4, a: a1, b: b0 },
                Step::Multiply { to: 3, a: a0, b: b0 },
            ];
            [[a0, a1, b0, b1].map(|slot| Step::Take(factor[slot], slot)), products].concat()
        })
    }

    fn multiply(
        &self,
        transform: &mut Transform,
        factors: &[Place],
        results: Range<usize>,
        to: &[Place],
        steps: impl for<'a> Fn(&[&'a Rows]) -> Vec<Step<'a>>,
    ) -> Result<(), Error> {
        let (ring, primes) = (&self.ring, &Tables::of(self.ring.width).primes[..self.ring.shape.lanes]);
        let lanes = Vec::from_iter(
            primes.iter().enumerate().map(|(prime, table)| Lane { prime, parameters: table.radices.into() }),
        );
        let operands = Vec::from_iter(factors.iter().map(|&place| Operand { place, lanes: lanes.clone() }));
        let rows = transform.spread(&operands, ring.mapping(Kernel::Lift, ring.shape.words))?;
        let sweeps = (0..primes.len()).map(|prime| {
            let steps = steps(&Vec::from_iter(rows.iter().skip(prime).step_by(primes.len())));
            Sweep { prime, steps, results: results.clone() }
        });
        let mut products = Vec::from_iter(to.iter().map(|&place| Product { residues: Vec::new(), place }));
        for (prime, results) in transform.rows(&Vec::from_iter(sweeps))?.into_iter().enumerate() {
            let parameters = [self.basis.scale(prime, ring.matrix.degree()), &ring.words(&[Natural::ZERO])].concat();
            for (product, tiles) in products.iter_mut().zip(results) {
                product.residues.push((tiles, Lane { prime, parameters: parameters.clone() }));
            }
        }
        transform.gather(&products, ring.mapping(self.finish, ring.shape.words))
    }
}
