//! Many powers of the generator, for the authority, which knows N's factors.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::One;

/// g's powers modulo p^2, where its order is (p - 1) / 2.
struct Half {
    modulus: BigUint,
    order: BigInt,
    /// g^(d 16^i), for each digit d at each place i.
    table: Vec<Vec<BigUint>>,
}

impl Half {
    const RADIX: u32 = 16;

    fn new(g: &BigUint, p: &BigUint) -> Half {
        let (modulus, mut base) = (p * p, g.clone());
        let place = |_| {
            let powers = std::iter::successors(Some(BigUint::one()), |power| Some(power * &base % &modulus));
            let mut powers: Vec<_> = powers.take(Half::RADIX as usize + 1).collect();
            base = powers.pop().unwrap_or_default();
            powers
        };
        let table = (0..p.bits().div_ceil(Half::RADIX.ilog2().into())).map(place).collect();
        Half { modulus, order: (p >> 1u8).into(), table }
    }

    fn power(&self, exponent: &BigInt) -> BigUint {
        let digits = exponent.mod_floor(&self.order).magnitude().to_radix_le(Half::RADIX);
        let factors = self.table.iter().zip(digits).map(|(powers, digit)| &powers[usize::from(digit)]);
        factors.fold(BigUint::one(), |product, factor| product * factor % &self.modulus)
    }
}

pub struct Powers {
    halves: [Half; 2],
    /// 1 / q^2 modulo p^2.
    inverse: BigUint,
}

impl Powers {
    /// For a 2N-th residue, and two different safe primes.
    pub fn new(g: &BigUint, factors: &[BigUint; 2]) -> Powers {
        let halves = factors.each_ref().map(|p| Half::new(g, p));
        Powers { inverse: halves[1].modulus.modinv(&halves[0].modulus).unwrap_or_default(), halves }
    }

    /// Modulo N^2.
    pub fn power(&self, exponent: &BigInt) -> BigUint {
        let ([a, b], [p, q]) = (self.halves.each_ref().map(|half| half.power(exponent)), &self.halves);
        (a + &p.modulus - &b % &p.modulus) * &self.inverse % &p.modulus * &q.modulus + b
    }
}
