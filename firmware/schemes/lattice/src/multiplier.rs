//! Exact products over the integers, from their residues modulo as many primes as they need.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use scotopic_compute::{Cores, Error, Place};
use scotopic_isa::Width;
use scotopic_lattice_kernels::Kernel;
use scotopic_ntt::{Form, Lane, Operand, Product, Rows, Step, Sweep, Tables, Transform};

use crate::natural::Natural;
use crate::parameters::Parameters;
use crate::prepared::Prepared;
use crate::ring::Ring;

pub struct Multiplier {
    pub ring: Ring,
    finish: Kernel,
}

impl Multiplier {
    /// Its products are reduced modulo q.
    pub fn reducing(width: Width, parameters: &Parameters) -> Result<Multiplier, Error> {
        let bits = parameters.product_bits();
        Ok(Multiplier { ring: Ring::new(width, parameters, bits)?.reducing(bits), finish: Kernel::Reduce })
    }

    /// Its products are scaled by t / q and rounded. Then `addend` is added, and they are reduced modulo q.
    pub fn rounding(width: Width, parameters: &Parameters, addend: Natural) -> Result<Multiplier, Error> {
        let ring = Ring::new(width, parameters, parameters.product_bits())?;
        Ok(Multiplier { ring: ring.rounding(parameters, addend), finish: Kernel::Round })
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
            let scale = ring.basis().scale(Form::ProductOfBlocks, prime, ring.matrix.degree());
            let parameters = [scale, &ring.words(&[Natural::ZERO])].concat();
            for (product, tiles) in products.iter_mut().zip(results) {
                product.residues.push((tiles, Lane { prime, parameters: parameters.clone() }));
            }
        }
        transform.gather(&products, ring.mapping(self.finish, ring.shape.words))
    }
}
