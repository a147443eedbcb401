//! Between coefficients and values, for many polynomials at once.

use alloc::vec::Vec;

use scotopic_compute::{Error, Place};
use scotopic_lattice_kernels::Kernel;
use scotopic_ntt::{Form, Lane, Operand, Prime, Product, Tables, Transform};

use crate::digits::Digits;
use crate::natural::Natural;
use crate::ring::Ring;

/// Where a polynomial stands, and where its other form is to go.
pub type Move = (Place, Place);

impl Ring {
    /// Words in a polynomial's values.
    pub fn values(&self) -> usize {
        self.shape.lanes * self.matrix.degree()
    }

    /// `radices` chooses the form of the values.
    pub fn lift(&self, transform: &mut Transform, moves: &[Move], radices: fn(&Prime) -> &[u64]) -> Result<(), Error> {
        let primes = Tables::of(self.width).primes[..self.shape.lanes].iter().enumerate();
        let lanes = Vec::from_iter(primes.map(|(prime, table)| Lane { prime, parameters: radices(table).into() }));
        let operands = Vec::from_iter(moves.iter().map(|&(place, _)| Operand { place, lanes: lanes.clone() }));
        self.evaluate(transform, &operands, (Kernel::Lift, self.shape.words), moves.iter().map(|&(_, to)| to))
    }

    /// The values of this digit of each polynomial.
    pub fn cut(&self, transform: &mut Transform, digits: &Digits, each: &[(Move, usize)]) -> Result<(), Error> {
        let (in_word, mut operands) = (digits.parameters[0].len(), Vec::<Operand>::new());
        for &((from, _), digit) in each {
            let (place, parameters) =
                (from + digit / in_word * self.matrix.padded(), &digits.parameters[digit / in_word][digit % in_word]);
            let lanes = (0..self.shape.lanes).map(|prime| Lane { prime, parameters: parameters.clone() });
            // Digits of one word share its loads.
            match operands.last_mut().filter(|last| last.place == place) {
                Some(last) => last.lanes.extend(lanes),
                None => operands.push(Operand { place, lanes: lanes.collect() }),
            }
        }
        self.evaluate(transform, &operands, (digits.kernel, 1), each.iter().map(|&((_, to), _)| to))
    }

    fn evaluate(
        &self,
        transform: &mut Transform,
        operands: &[Operand],
        (kernel, words): (Kernel, usize),
        to: impl Iterator<Item = Place> + Clone,
    ) -> Result<(), Error> {
        let (rows, lanes) = (transform.spread(operands, self.mapping(kernel, words))?, self.shape.lanes);
        (0..lanes).try_for_each(|prime| {
            let to = to.clone().map(|to| to + prime * self.matrix.degree());
            transform.evaluate(prime, rows.iter().skip(prime).step_by(lanes).zip(to))
        })
    }

    /// The ring must have been set up for the kernel that finishes.
    pub fn interpolate(
        &self,
        transform: &mut Transform,
        moves: &[Move],
        form: Form,
        finish: Kernel,
    ) -> Result<(), Error> {
        let mut products = Vec::from_iter(moves.iter().map(|&(_, place)| Product { residues: Vec::new(), place }));
        for (prime, degree) in (0..self.shape.lanes).map(|prime| (prime, self.matrix.degree())) {
            let parameters = [self.basis().scale(form, prime, degree), &self.words(&[Natural::ZERO])].concat();
            let all = transform.interpolate(prime, moves.iter().map(|&(from, _)| from + prime * degree))?;
            for (product, tiles) in products.iter_mut().zip(all) {
                product.residues.push((tiles, Lane { prime, parameters: parameters.clone() }));
            }
        }
        transform.gather(&products, self.mapping(finish, self.shape.words))
    }
}
