//! Many powers of the generator, for the authority, which knows N's factors.

use crypto_bigint::modular::BoxedMontyForm;
use crypto_bigint::{CtAssign, CtEq};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use crate::secret::{Halves, fixed};

const RADIX: u8 = 16;

/// g's powers modulo p^2, where its order is (p - 1) / 2.
struct Half {
    order: BigInt,
    /// g^(d 16^i), for each digit d at each place i.
    table: Vec<Vec<BoxedMontyForm>>,
}

impl Half {
    fn new(mut base: BoxedMontyForm, p: &BigUint) -> Half {
        let place = |_| {
            let powers = std::iter::successors(Some(BoxedMontyForm::one(base.params())), |power| Some(power * &base));
            let powers = Vec::from_iter(powers.take(RADIX.into()));
            base = powers[powers.len() / 2].square();
            powers
        };
        Half { order: (p >> 1u8).into(), table: (0..p.bits().div_ceil(RADIX.ilog2().into())).map(place).collect() }
    }

    /// It reads every entry of the table, so no address depends on a digit.
    fn power(&self, exponent: &BigInt) -> BoxedMontyForm {
        let bytes = fixed(exponent.mod_floor(&self.order).magnitude(), self.order.bits() + 1).to_le_bytes();
        let digits = bytes.iter().flat_map(|byte| [byte % RADIX, byte / RADIX]);
        self.table.iter().zip(digits).fold(self.table[0][0].clone(), |product, (powers, digit)| {
            let mut factor = powers[0].clone();
            for (each, power) in (0..RADIX).zip(powers) {
                factor.as_montgomery_mut().ct_assign(power.as_montgomery(), each.ct_eq(&digit));
            }
            product * factor
        })
    }
}

pub struct Powers {
    squares: Halves,
    halves: [Half; 2],
}

impl Powers {
    /// For a 2N-th residue, and two different safe primes.
    pub fn new(g: &BigUint, [p, q]: &[BigUint; 2]) -> Powers {
        let squares = Halves::new([&(p * p), &(q * q)]).expect("the factors are odd and coprime");
        let halves = [(0, p), (1, q)].map(|(own, prime)| Half::new(squares.moduli[own].residue(g), prime));
        Powers { squares, halves }
    }

    /// Modulo N^2.
    pub fn power(&self, exponent: &BigInt) -> BigUint {
        self.squares.join(self.halves.each_ref().map(|half| half.power(exponent)))
    }
}
